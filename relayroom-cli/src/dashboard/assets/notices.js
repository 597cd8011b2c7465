// The one place where the page says what became of an action.

import { closest, one } from "./dom.js";

/** Good news goes by itself. The rest stays until it is dismissed, or the next action. */
const DONE_MS = 6000;

let timer = 0;

/** @param {string} tone "done", "remark" or "refusal" @param {string} text */
export function say(tone, text) {
  const [notice, words] = [one("#notice"), one("#notice p")];
  if (!notice || !words) return;
  notice.dataset.tone = tone;
  words.textContent = text;
  clearTimeout(timer);
  if (tone === "done") timer = setTimeout(hush, DONE_MS);
}

export const hush = () => say("", "");

/** Says what the hub put in a page. @param {Document} page */
export const sayFrom = (page) => say(one("#notice", page)?.dataset.tone ?? "", one("#notice p", page)?.textContent ?? "");

/** @param {boolean} isOffline */
export const showOffline = (isOffline) => one("#offline p")?.toggleAttribute("hidden", !isOffline);

document.addEventListener("click", ({ target }) => closest(target, "#notice button") && hush());
sayFrom(document);
