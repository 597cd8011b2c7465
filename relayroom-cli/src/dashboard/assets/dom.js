// What the other modules ask of a page and its forms.

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Field */

/** @param {string} selector @param {ParentNode} [root] @returns {HTMLElement | null} */
export const one = (selector, root = document) => root.querySelector(selector);

/** @param {string} selector @param {ParentNode} [root] @returns {HTMLElement[]} */
export const all = (selector, root = document) =>
  [...root.querySelectorAll(selector)].filter((element) => element instanceof HTMLElement);

/** @param {EventTarget | null} target @param {string} selector @returns {HTMLElement | null} */
export const closest = (target, selector) => (target instanceof Element ? target.closest(selector) : null);

/** Calls `listener` now, and whenever the page has been updated. @param {() => void} listener */
export function onShown(listener) {
  listener();
  document.addEventListener("shown", listener);
}

/** Whether a person can change it. @param {unknown} node @returns {node is Field} */
export function isField(node) {
  if (node instanceof HTMLInputElement) return node.type !== "hidden";
  return node instanceof HTMLTextAreaElement || node instanceof HTMLSelectElement;
}

/** @param {unknown} node @returns {node is HTMLInputElement & { type: "checkbox" | "radio" }} */
export const isBox = (node) => node instanceof HTMLInputElement && ["checkbox", "radio"].includes(node.type);

/** @param {HTMLFormElement} form */
export const fieldsOf = (form) => [...form.elements].filter(isField);

/** Tells a field from the others in its form. @param {Field} field */
export const nameOf = (field) => (isBox(field) ? `${field.name}=${field.value}` : field.name);

/** @param {Field} field */
export const valueOf = (field) => (isBox(field) ? String(field.checked) : field.value);

/** The value that the hub gave it. @param {Field} field */
export function defaultOf(field) {
  if (field instanceof HTMLSelectElement) {
    return ([...field.options].find((option) => option.defaultSelected) ?? field.options[0])?.value ?? "";
  }
  // A browser gives each line break of a value as LF.
  return isBox(field) ? String(field.defaultChecked) : field.defaultValue.replaceAll(/\r\n?/g, "\n");
}

/** @param {Field} field */
export const isEdited = (field) => valueOf(field) !== defaultOf(field);

/** @param {Field} field @param {string} value */
export function setValue(field, value) {
  // Setting even the same text would move the caret.
  if (valueOf(field) === value) return;
  if (isBox(field)) field.checked = value === "true";
  else field.value = value;
}

/** What a form does, and to what: its address and its hidden fields. @param {HTMLFormElement} form */
export function purposeOf(form) {
  const hidden = all("input[type=hidden]:not([name=version])", form);
  const pairs = hidden.map((field) => `${field.getAttribute("name")}=${field.getAttribute("value")}`);
  return [form.getAttribute("action"), ...pairs].join(" ");
}

/** Gives the focus to any element, and does not scroll. @param {HTMLElement | null | undefined} element */
export function focus(element) {
  if (element && element.tabIndex < 0) element.tabIndex = -1;
  element?.focus({ preventScroll: true });
}
