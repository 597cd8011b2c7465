// Asks before an action that is hard to undo.

import { all, one, onShown } from "./dom.js";

const dialog = document.querySelector("dialog");
/** @type {HTMLElement | undefined} */
let asker;

/** @param {string} selector @param {...(string | Node)} content */
const fill = (selector, ...content) => one(selector, dialog ?? document)?.replaceChildren(...content);

/** @param {HTMLElement} button @param {HTMLFormElement} form @returns {Promise<boolean>} */
export function confirmed(button, form) {
  const { confirm: question, consequence = "" } = button.dataset;
  if (!dialog || !question) return Promise.resolve(true);
  const item = (/** @type {HTMLElement} */ box) => Object.assign(document.createElement("li"), { textContent: box.dataset.name });
  fill("h2", question);
  fill("p", consequence);
  fill("ul", ...all("[data-name]:checked", form).map(item));
  fill("[value=yes]", button.textContent ?? "");
  asker = button;
  dialog.returnValue = "";
  dialog.showModal();
  const { promise, resolve } = Promise.withResolvers();
  dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  return promise;
}

// Somebody else has dealt with it, or purged what the question quotes.
onShown(() => {
  if (!asker || asker.isConnected) return;
  asker = undefined;
  dialog?.close();
  for (const part of ["h2", "p", "ul"]) fill(part);
});
