// Fetches the page again whenever the room may have changed.

import { one } from "./dom.js";
import { ask, isSignedOut } from "./hub.js";
import { showOffline } from "./notices.js";
import { generation, update } from "./page.js";

/** The hub speaks every five seconds, so a stream that is silent for this long has died. */
const SILENCE_MS = 12_000;
const RETRY_MS = 2000;

let isRefreshing = false;
let isStale = false;

async function refresh() {
  isStale = true;
  if (isRefreshing) return;
  isRefreshing = true;
  try {
    while (isStale) {
      isStale = false;
      await fetchAndShow();
    }
  } finally {
    isRefreshing = false;
  }
}

async function fetchAndShow() {
  const asked = generation;
  // The header leaves an action's notice to the page that the action leads to.
  const answer = await ask(location.href, { headers: { "x-refresh": "1" } });
  if (isSignedOut(answer)) return location.reload();
  const isPage = answer !== null && answer.isOurs && answer.response.status < 500 && one("#app", answer.page) !== null;
  showOffline(!isPage);
  if (asked !== generation) isStale = true;
  else if (isPage) update(answer.page);
}

/** @type {EventSource | undefined} */
let stream;
let timer = 0;

/** @param {number} delay */
function startOverIn(delay) {
  clearTimeout(timer);
  timer = setTimeout(() => {
    refresh();
    listen();
  }, delay);
}

/** A browser allows few connections to one host, so a hidden tab gives its up and polls. */
function listen() {
  stream?.close();
  const url = one("#app")?.dataset.stream;
  if (!url) return;
  startOverIn(SILENCE_MS);
  if (document.hidden) return;
  stream = new EventSource(url);
  stream.addEventListener("message", () => {
    refresh();
    startOverIn(SILENCE_MS);
  });
  stream.addEventListener("error", () => {
    stream?.close();
    refresh();
    startOverIn(RETRY_MS);
  });
}

document.addEventListener("visibilitychange", listen);
listen();
