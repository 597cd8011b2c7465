// The browser's notifications, for a person who asked for them and is looking elsewhere.

import { all, closest, one, onShown } from "./dom.js";
import { say } from "./notices.js";
import { load, store } from "./storage.js";

const KEY = `notify ${one("#app")?.dataset.member}`;

const isPossible = "Notification" in window && isSecureContext;
const isOn = () => isPossible && Notification.permission === "granted" && load(KEY) === true;

/** @returns {number[]} How many things wait for a person in each section. */
const waiting = () => JSON.parse(one("#sections")?.dataset.counts ?? "[]");

let known = waiting();

function announce() {
  const counts = waiting();
  const hasGrown = counts.some((count, section) => count > known[section]);
  known = counts;
  if (!hasGrown || !isOn() || document.hasFocus()) return;
  const { project = "", waiting: body } = one("#sections")?.dataset ?? {};
  try {
    // With one tag for one state of things, several tabs make one notification.
    const notification = new Notification(project, { body, tag: `${KEY} ${counts}`, icon: "/icon.svg" });
    notification.addEventListener("click", () => window.focus());
  } catch (error) {
    // Some phones notify only from a service worker.
    console.debug(error);
  }
}

function label() {
  for (const button of all("[data-notify]")) button.textContent = isOn() ? "Turn notifications off" : "Turn notifications on";
}

async function toggle() {
  if (!isPossible) return say("remark", "Browsers notify only for a hub on this machine, or one behind HTTPS.");
  const wanted = !isOn();
  if (wanted && (await Notification.requestPermission()) !== "granted") {
    return say("remark", "The browser has not allowed notifications for this site.");
  }
  store(KEY, wanted || null);
  label();
  say("done", wanted ? "While a tab is open, you will be told when something new waits for you." : "Notifications are off.");
}

document.addEventListener("click", ({ target }) => closest(target, "[data-notify]") && toggle());
onShown(announce);
onShown(label);
