// Choosing rows of a list.

import { all, closest, isBox, onShown } from "./dom.js";

/** @param {ParentNode} form */
const boxesOf = (form) => all("[type=checkbox][name]:enabled", form).filter(isBox);

function count() {
  for (const form of document.forms) {
    const boxes = boxesOf(form);
    const ticked = boxes.filter((box) => box.checked).length;
    for (const output of all("[data-ticked]", form)) output.textContent = ticked > 0 ? `${ticked} chosen` : "";
    for (const box of all("[data-all]", form).filter(isBox)) {
      box.checked = ticked > 0 && ticked === boxes.length;
      box.indeterminate = ticked > 0 && !box.checked;
    }
  }
}

// Before the draft is saved, which must see the boxes that this ticks.
addEventListener("input", ({ target }) => {
  const form = closest(target, "form");
  if (!form || !isBox(target)) return;
  if ("all" in target.dataset) for (const box of boxesOf(form)) box.checked = target.checked;
  count();
}, true);
onShown(count);
