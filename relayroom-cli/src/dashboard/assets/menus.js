// Closes menus, and keeps the current section in sight where the navigation scrolls.

import { all, one } from "./dom.js";

const OPEN_MENUS = ".dropdown[open], .switcher[open]";

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof Node) || one("dialog")?.contains(target)) return;
  for (const menu of all(OPEN_MENUS)) menu.toggleAttribute("open", menu.contains(target));
});

document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape" || one("dialog[open]")) return;
  for (const menu of all(OPEN_MENUS)) {
    if (menu.contains(document.activeElement)) one("summary", menu)?.focus();
    menu.removeAttribute("open");
  }
});

const [sections, current] = [one("#sections"), one("#sections [aria-current]")];
if (sections && current) sections.scrollLeft = current.offsetLeft - (sections.clientWidth - current.offsetWidth) / 2;
