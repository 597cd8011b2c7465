// The keyboard.

import { all, closest, focus, isBox, isField, one } from "./dom.js";
import { hush } from "./notices.js";

/** @param {number} step */
function moveBy(step) {
  const rows = all("main [data-row]").filter((row) => row.checkVisibility());
  const current = rows.findLastIndex((row) => row.contains(document.activeElement));
  const row = rows[current < 0 ? 0 : current + step];
  focus(row);
  row?.scrollIntoView({ block: "nearest" });
}

/** What a key does, if anything. @param {string} key @param {EventTarget | null} target */
function shortcut(key, target) {
  const row = closest(target, "[data-row]");
  if (key === "j" || key === "k") return () => moveBy(key === "j" ? 1 : -1);
  if (row && key === "x") return () => one("input[type=checkbox]", row)?.click();
  if (row && (key === "o" || (key === "Enter" && target === row))) return () => one("a[href]", row)?.click();
  // Beside a field, a digit is more likely a slip than a wish to leave.
  if (/\d/.test(key) && closest(target, "main form")?.querySelector("textarea, input:not([type=hidden], [type=checkbox])")) return null;

  const selector = `[data-key="${CSS.escape(key)}"]`;
  const element = (row && one(selector, row)) ?? one(`${selector}:not([data-row] *)`);
  if (!element) return null;
  if (!isField(element)) return () => element.click();
  return () => {
    closest(element, "details")?.setAttribute("open", "");
    element.focus();
  };
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.isComposing || one("dialog[open]")) return;
  if (key === "Escape") {
    hush();
    if (isField(target)) target.blur();
  } else if (event.ctrlKey || event.metaKey || event.altKey) {
    const form = key === "Enter" && !event.altKey && isField(target) ? target.form : null;
    if (form) one("button:not([type])", form)?.click();
  } else if (!isField(target) || isBox(target)) {
    const act = shortcut(key, target);
    if (act) event.preventDefault();
    act?.();
  }
});
