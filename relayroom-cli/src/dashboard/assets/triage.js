// Deciding on entries from their list. The keys that move and tick are those of every list.

import { all, closest, isBox, one } from "./dom.js";
import { say } from "./notices.js";

/** @param {ParentNode} root @returns {HTMLInputElement[]} */
const boxesIn = (root) => all(".item > [type=checkbox]:enabled", root).filter(isBox);

/** @param {HTMLInputElement} box @param {boolean} isTicked */
function tick(box, isTicked) {
  box.checked = isTicked;
  box.dispatchEvent(new Event("input", { bubbles: true }));
}

// These come before the listeners that press a key's button and send its form.
addEventListener("keydown", (event) => {
  const { key, target } = event;
  const form = one(".triage");
  if (!form || one("dialog[open]") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (!isBox(target) && closest(target, "input, textarea, select")) return;
  const row = closest(target, ".triage [data-row]");
  const ticked = boxesIn(form).filter((box) => box.checked);

  if (key === "Escape") for (const box of ticked) tick(box, false);
  // A browser would press the form's first button.
  if (key === "Enter" && isBox(target)) {
    event.preventDefault();
    if (row) one("a[href]", row)?.click();
  }
  if (!one(`button[data-key="${CSS.escape(key)}"]`, form)) return;
  // A key that is held down would go on to entries that nobody has read.
  if (event.repeat) return event.stopPropagation();
  const box = row && ticked.length === 0 ? boxesIn(row).at(0) : undefined;
  if (!box) return;
  // With none ticked, it is meant for the row that has the focus, and only this once.
  tick(box, true);
  addEventListener("keydown", () => tick(box, false), { once: true });
}, true);

/** @type {HTMLInputElement | undefined} */
let lastClicked;

addEventListener("click", (event) => {
  const { target } = event;
  const form = closest(target, ".triage");
  if (!form) return;
  const boxes = boxesIn(form);
  if (closest(target, "button") && !boxes.some((box) => box.checked)) {
    event.preventDefault();
    say("remark", "Choose at least one entry first.");
  }
  if (!isBox(target) || !boxes.includes(target)) return;
  if (event.shiftKey && lastClicked && boxes.includes(lastClicked)) {
    const [first, last] = [boxes.indexOf(lastClicked), boxes.indexOf(target)].toSorted((a, b) => a - b);
    for (const box of boxes.slice(first, last + 1)) tick(box, target.checked);
  }
  lastClicked = target;
}, true);
