// Sends forms without leaving the page, so that a refusal loses nothing.

import { confirmed } from "./confirm.js";
import { closest, fieldsOf, focus, isBox, isEdited, one, purposeOf } from "./dom.js";
import { forget, forgetAbout, sending } from "./drafts.js";
import { ask, isSignedOut } from "./hub.js";
import { hush, say, sayFrom } from "./notices.js";
import { arrive } from "./page.js";

const SLOW_MS = 1500;
const ACCEPTED = 202;
const KEPT = "What you typed is kept.";

/** The form that the hub has asked a further question about. Its draft stays until that is answered. */
let unfinished = "";

/** @param {HTMLFormElement} form @param {HTMLElement | null} button */
async function submit(form, button) {
  // Read before any question, so that what is sent is what was seen.
  const body = new URLSearchParams([...new FormData(form, button)].map(([name, value]) => [name, String(value)]));
  const url = button?.getAttribute("formaction") ?? form.getAttribute("action") ?? "";
  if (button && !(await confirmed(button, form))) return;

  // Typing goes on in the field, and not on a button, where a digit is a shortcut.
  if (document.activeElement === button) focus(fieldsOf(form).findLast((field) => !isBox(field) && isEdited(field)));
  const clear = sending(form);
  const answer = await whileBusy(form, ask(url, { method: "POST", body }));
  if (isSignedOut(answer)) return location.reload();
  if (!answer?.isOurs || !answer.response.ok) return say("refusal", failure(answer));

  const { response, page } = answer;
  for (const id of body.getAll("place")) forgetAbout(id);
  if (response.status !== ACCEPTED) forget((purpose) => purpose === unfinished);
  unfinished = response.status === ACCEPTED ? purposeOf(form) : "";
  arrive(page, response.redirected ? response.url : location.href, () => {
    if (unfinished) return;
    clear();
    closest(form, "details")?.removeAttribute("open");
  });
  sayFrom(page);
}

/** @template T @param {HTMLFormElement} form @param {Promise<T>} work */
async function whileBusy(form, work) {
  hush();
  form.ariaBusy = "true";
  const timer = setTimeout(() => say("remark", "Waiting for the hub…"), SLOW_MS);
  const result = await work;
  clearTimeout(timer);
  form.ariaBusy = null;
  return result;
}

/** @param {import("./hub.js").Answer | null} answer */
function failure(answer) {
  if (!answer) return `The hub did not answer. Look whether this was done before you try again. ${KEPT}`;
  const refusal = answer.isOurs && one("#problem", answer.page)?.textContent;
  return refusal || `This did not reach the dashboard (HTTP ${answer.response.status}). ${KEPT}`;
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (!(form instanceof HTMLFormElement) || !form.matches("#app main [method=post]")) return;
  if (submitter?.getAttribute("formmethod") === "get") return;
  event.preventDefault();
  if (!form.ariaBusy) submit(form, submitter);
});

// The part of an address after `#` never reaches the hub, and should outlive signing in.
const next = one("#sign-in [name=next]");
if (next instanceof HTMLInputElement && !next.value.includes("#")) next.value += location.hash;
