// Makes an element like another with the fewest changes. What is in both is never rebuilt, so it
// keeps its focus, its selection and its typed text.

import { defaultOf, isEdited, isField, nameOf, purposeOf, setValue } from "./dom.js";

/** Attributes that a person or a script sets, of which the hub knows nothing. */
const LOCAL = new Set(["open", "style", "tabindex", "aria-busy", "data-unsaved"]);

/**
 * Siblings with the same identity are paired in order. So a row, a link or a form is never made
 * into one that is about something else.
 * @param {Node} node
 */
function identity(node) {
  if (!(node instanceof Element)) return node.nodeName;
  if (node instanceof HTMLFormElement) return purposeOf(node);
  const names = ["id", "data-row", "data-fold", "href"].map((name) => node.getAttribute(name));
  const name = isField(node) ? nameOf(node) : names.find((it) => it !== null);
  return `${node.nodeName} ${name ?? node.classList[0] ?? ""}`;
}

/** @param {Element} element @param {Element} fresh It is taken apart. */
export function morph(element, fresh) {
  if (element.isEqualNode(fresh) || element.hasAttribute("data-local")) return;
  const followsTheHub = isField(element) && !isEdited(element);
  morphAttributes(element, fresh);
  morphChildren(element, fresh);
  if (followsTheHub) setValue(element, defaultOf(element));
}

/** @param {Element} element @param {Element} fresh */
function morphAttributes(element, fresh) {
  for (const name of new Set([...element.getAttributeNames(), ...fresh.getAttributeNames()]).difference(LOCAL)) {
    const value = fresh.getAttribute(name);
    if (value === null) element.removeAttribute(name);
    else if (value !== element.getAttribute(name)) element.setAttribute(name, value);
  }
}

/** @param {Element} parent @param {Element} fresh */
function morphChildren(parent, fresh) {
  const unpaired = Map.groupBy(parent.childNodes, identity);
  const children = [...fresh.childNodes].map((model) => {
    const child = unpaired.get(identity(model))?.shift();
    if (child instanceof Element && model instanceof Element) morph(child, model);
    else if (child && child.nodeValue !== model.nodeValue) child.nodeValue = model.nodeValue;
    return child ?? model;
  });
  for (const child of [...unpaired.values()].flat()) child.remove();
  arrange(parent, children);
}

/**
 * A node that is moved loses its focus and selection, so the others move around the one in use.
 * @param {Element} parent @param {ChildNode[]} children
 */
function arrange(parent, children) {
  const selection = getSelection();
  const inUse = selection && !selection.isCollapsed ? selection.anchorNode : document.activeElement;
  const fixed = children.findIndex((child) => child.contains(inUse));
  let next = parent.firstChild;
  for (const [position, child] of children.entries()) {
    if (child === next || position === fixed) next = child.nextSibling;
    else if (position < fixed && next === children[fixed]) next.before(child);
    else parent.insertBefore(child, next);
  }
}
