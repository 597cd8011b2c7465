// Keeps what is typed into a form in this browser, until it is sent or undone.

import { all, closest, defaultOf, fieldsOf, isBox, isEdited, nameOf, one, onShown, purposeOf, setValue, valueOf } from "./dom.js";
import { say } from "./notices.js";
import { load, store } from "./storage.js";

/** @typedef {Record<string, { at: number, values: Record<string, string> }>} Drafts By their form's purpose. */

const LIFE_MS = 7 * 24 * 60 * 60 * 1000;
/** Each member of each project has drafts of their own. */
const KEY = `drafts ${one("#app")?.dataset.member}`;

/** @returns {Drafts} */
function read() {
  const drafts = Object.entries(/** @type {Drafts} */ (load(KEY) ?? {}));
  return Object.fromEntries(drafts.filter(([, { at }]) => Date.now() - at < LIFE_MS));
}

/** A form of boxes alone chooses rows to act on now, which is nothing to come back to. @param {HTMLFormElement} form */
const takesText = (form) => form.matches("#app main [method=post]") && !fieldsOf(form).every(isBox);

/** @param {HTMLFormElement} form */
function save(form) {
  if (!takesText(form)) return;
  const edited = fieldsOf(form).filter(isEdited);
  const drafts = read();
  const values = Object.fromEntries(edited.map((field) => [nameOf(field), valueOf(field)]));
  if (edited.length > 0) drafts[purposeOf(form)] = { at: Date.now(), values };
  else delete drafts[purposeOf(form)];
  store(KEY, drafts);
  mark(form);
}

/** @param {HTMLFormElement} form */
const mark = (form) => form.toggleAttribute("data-unsaved", fieldsOf(form).some(isEdited));

/** @param {(purpose: string) => boolean} isUnwanted */
export function forget(isUnwanted) {
  store(KEY, Object.fromEntries(Object.entries(read()).filter(([purpose]) => !isUnwanted(purpose))));
}

/** Drops the drafts about something that was purged, since they may quote it. @param {string} id */
export const forgetAbout = (id) => forget((purpose) => purpose.split(/[ =]/).includes(id));

/**
 * Notes what a form holds as it is sent.
 * @param {HTMLFormElement} form
 * @returns {() => void} Empties it of that, and leaves what has been typed since.
 */
export function sending(form) {
  const sent = fieldsOf(form).map((field) => ({ field, value: valueOf(field) }));
  return () => {
    for (const { field, value } of sent) {
      const now = valueOf(field);
      if (now === value) setValue(field, defaultOf(field));
      else if (defaultOf(field) === "" && now.startsWith(value)) setValue(field, now.slice(value.length));
    }
    save(form);
  };
}

/** @returns {() => void} Gives back what was typed into any form that has left the page since. */
export function markDrafts() {
  const purposes = [...document.forms].filter((form) => "unsaved" in form.dataset && !form.ariaBusy).map(purposeOf);
  return () => {
    const lost = new Set(purposes).difference(new Set([...document.forms].map(purposeOf)));
    const texts = [...lost].flatMap((purpose) => Object.values(read()[purpose]?.values ?? {}));
    if (texts.length > 0) say("remark", `The form that you were typing in has closed. Your text is kept:\n\n${texts.join("\n")}`);
  };
}

/** @type {WeakSet<HTMLFormElement>} */
const restored = new WeakSet();

function restore() {
  for (const { dataset } of all("[data-purged]")) forgetAbout(dataset.purged ?? "");
  const drafts = read();
  for (const form of [...document.forms].filter(takesText)) {
    const values = restored.has(form) ? undefined : drafts[purposeOf(form)]?.values;
    restored.add(form);
    if (values) {
      for (const field of fieldsOf(form)) setValue(field, values[nameOf(field)] ?? valueOf(field));
      closest(form, "details")?.setAttribute("open", "");
    }
    // The hub may have come to hold what the draft does, which then is no draft.
    const isOvertaken = (values || "unsaved" in form.dataset) && !fieldsOf(form).some(isEdited);
    if (isOvertaken) save(form);
    else mark(form);
  }
}

/** @param {Event} event */
function onEdit({ target }) {
  const form = closest(target, "form");
  if (form instanceof HTMLFormElement) save(form);
}

document.addEventListener("input", onEdit);
// The event comes before the fields are reset.
document.addEventListener("reset", (event) => setTimeout(onEdit, 0, event));
// A browser may put back a form's values by itself, after Back.
addEventListener("pageshow", restore);
onShown(restore);
// What has expired leaves the disk too.
if (load(KEY)) store(KEY, read());
