// Copy buttons.

import { closest } from "./dom.js";
import { say } from "./notices.js";

/** @param {HTMLElement} source */
async function copy(source) {
  try {
    await navigator.clipboard.writeText(source.textContent ?? "");
    return true;
  } catch (error) {
    // A page that came over plain HTTP from another machine has no `clipboard`.
    console.debug(error);
    getSelection()?.selectAllChildren(source);
    return document.execCommand("copy");
  }
}

document.addEventListener("click", async ({ target }) => {
  const id = closest(target, "[data-copy]")?.dataset.copy;
  const source = id && document.getElementById(id);
  if (!source) return;
  if (await copy(source)) say("done", "Copied.");
  else say("remark", "The browser would not copy it. It is selected: press Ctrl+C.");
});
