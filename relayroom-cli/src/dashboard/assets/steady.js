// Holds still what a person is about to click or is typing in, while the page changes around it.

import { all, closest, isField } from "./dom.js";

const CONTROLS = "a, button, summary, input, select, textarea";
/** Longer than a double click, and than it takes to see that a button has changed. */
const SETTLING_MS = 700;

const root = document.documentElement;
/** @type {{ x: number, y: number } | null} */
let pointer = null;

const underPointer = () => pointer && document.elementFromPoint(pointer.x, pointer.y);

/** What should not move, the most important first. */
function anchors() {
  const pointed = [CONTROLS, "[data-row], tr, article"].map((it) => closest(underPointer(), `main :is(${it})`));
  const typedIn = isField(document.activeElement) ? closest(document.activeElement, "main *") : null;
  return [...pointed, typedIn]
    .filter((element) => element !== null)
    .map((element) => ({ element, top: element.getBoundingClientRect().top }))
    .filter(({ element, top }) => top < innerHeight && top + element.offsetHeight > 0);
}

/** Scrolls by `distance`, and adds room at the page's end or start if there is too little. @param {number} distance */
function shift(distance) {
  const target = scrollY + distance;
  if (target < 0) root.style.setProperty("--slack", `${-target}px`);
  else root.style.minHeight = `${Math.ceil(target + innerHeight)}px`;
  scrollTo(scrollX, target);
}

function removeSlack() {
  root.style.removeProperty("--slack");
  root.style.removeProperty("min-height");
}

/** A control that has just come under the pointer takes no click that was meant for another. @param {Element} control */
function settle(control) {
  control.animate({ opacity: [0.4, 1], pointerEvents: ["none", "none"] }, SETTLING_MS);
}

/** Changes the page, and leaves what is in use where it was on the screen. @param {() => void} change */
export function steadily(change) {
  const [before, aimedAt] = [anchors(), closest(underPointer(), CONTROLS)];
  change();
  removeSlack();
  const anchor = before.find(({ element }) => element.checkVisibility());
  const distance = anchor ? anchor.element.getBoundingClientRect().top - anchor.top : 0;
  if (Math.abs(distance) >= 1) shift(distance);
  const arrived = closest(underPointer(), CONTROLS);
  if (arrived && arrived !== aimedAt) settle(arrived);
}

/** Shows another page from its start, or from the element that its address names. @param {() => void} change */
export function afresh(change) {
  change();
  removeSlack();
  scrollTo(0, 0);
  all("[id], [data-start]").findLast(isStart)?.scrollIntoView();
  const arrived = closest(underPointer(), CONTROLS);
  if (arrived) settle(arrived);
}

/** @param {HTMLElement} element */
const isStart = (element) => (location.hash ? `#${element.id}` === location.hash : "start" in element.dataset);

for (const type of /** @type {const} */ (["pointermove", "pointerdown"])) {
  addEventListener(type, ({ clientX: x, clientY: y }) => (pointer = { x, y }));
}
root.addEventListener("pointerleave", ({ pointerType }) => {
  // A finger leaves after every tap, and the next tap is likely to fall in the same place.
  if (pointerType !== "touch") pointer = null;
});

// The second half of a double click would press whatever the first half brought.
addEventListener("click", (event) => event.detail > 1 && closest(event.target, "form button") && event.preventDefault(), true);

if (!location.hash && scrollY === 0) all("[data-start]").at(-1)?.scrollIntoView();
