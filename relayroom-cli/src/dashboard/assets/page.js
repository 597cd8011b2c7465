// Lays a page from the hub over the open one.

import { closest, fieldsOf, focus, isField, nameOf, one, purposeOf } from "./dom.js";
import { markDrafts } from "./drafts.js";
import { morph } from "./morph.js";
import { afresh, steadily } from "./steady.js";

/** Counts what forms have brought, so that an older refresh is not laid over it. */
export let generation = 0;

/** Whether the page shows something that the hub cannot give again, such as a key. */
const isOnce = () => one("main[data-once]") !== null;

/** @param {Document} page @param {string} selector */
function take(page, selector) {
  const [element, fresh] = [one(selector), one(selector, page)];
  if (element && fresh) morph(element, fresh);
}

/** @returns {() => void} If the focus has been lost since, puts it as near as can be to where it was. */
function markFocus() {
  const focused = document.activeElement;
  if (!(focused instanceof HTMLElement) || !closest(focused, "main")) return () => {};
  const row = closest(focused, "[data-row]");
  const nearby = [focused, closest(focused, "details")?.querySelector("summary"), row, row?.nextElementSibling, row?.previousElementSibling];
  const purpose = isField(focused) && focused.form && purposeOf(focused.form);
  return () => {
    if (focused === document.activeElement && focused.checkVisibility()) return;
    const form = [...document.forms].find((it) => purposeOf(it) === purpose);
    const twin = form && fieldsOf(form).find((field) => isField(focused) && nameOf(field) === nameOf(focused));
    focus([twin, ...nearby, one("main")].filter((it) => it instanceof HTMLElement).find((it) => it.checkVisibility()));
  };
}

/** @param {Document} page */
function lay(page) {
  document.title = page.title;
  take(page, "#app");
  document.dispatchEvent(new Event("shown"));
}

/** Shows a later state of the same page. @param {Document} page */
export function update(page) {
  if (isOnce()) return take(page, "#sections");
  const [keepFocus, keepDrafts] = [markFocus(), markDrafts()];
  steadily(() => lay(page));
  keepFocus();
  keepDrafts();
}

/** Shows what a form has led to. @param {Document} page @param {string} url @param {() => void} clearForm */
export function arrive(page, url, clearForm) {
  generation += 1;
  const [here, there] = [location, new URL(url)].map(({ pathname, search }) => pathname + search);
  if (here === there && !isOnce() && !one("main[data-once]", page)) {
    const keepFocus = markFocus();
    steadily(() => {
      clearForm();
      lay(page);
    });
    return keepFocus();
  }
  clearForm();
  history.pushState(null, "", url);
  shownAddress = there;
  // Nothing of one page may be paired with a look-alike on the next.
  one("main")?.replaceChildren();
  afresh(() => lay(page));
  focus(one("main"));
}

let shownAddress = location.pathname + location.search;

// A step between two places in one page needs no reload.
addEventListener("popstate", () => {
  if (isOnce() || shownAddress !== location.pathname + location.search) location.reload();
});
