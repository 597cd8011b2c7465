// Keeps the page current, and submits forms in place so that a refusal loses nothing typed.
// Every page also works without it.

/** @param {Response} response */
const parse = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

/** @param {string} id @param {boolean} shown @param {string} [text] */
function notice(id, shown, text) {
  const element = document.getElementById(id);
  if (!element) return;
  element.hidden = !shown;
  if (text) element.textContent = text;
}

/** Whether replacing the region would take something from the person. @param {Element} region */
function inUse(region) {
  const selection = getSelection();
  if (selection && !selection.isCollapsed && region.contains(selection.anchorNode)) return true;
  return region.querySelector("[data-edited], :checked:not(option), details[open], :is(input, textarea, select):focus") !== null;
}

/** @param {Element} region @param {Element} fresh */
function replace(region, fresh) {
  const focusable = (/** @type {Element} */ root) => [...root.querySelectorAll("a, button, summary")];
  const focused = focusable(region).find((element) => element === document.activeElement);
  const twin = focusable(fresh).find((element) => element.isEqualNode(focused ?? null));
  // The focus stays on the same link or button, and never moves to one that took its place.
  region.replaceWith(fresh);
  if (twin instanceof HTMLElement && (twin.matches("a") || focusable(fresh).filter((it) => it.isEqualNode(twin)).length === 1)) {
    twin.focus({ preventScroll: true });
  }
}

/** Counts the pages that forms have led to, so that an older refresh is not laid over a newer one. */
let generation = 0;
let refreshing = false;
let stale = false;

async function refresh() {
  stale = true;
  if (refreshing) return;
  refreshing = true;
  while (stale) {
    stale = false;
    const asked = generation;
    const response = await fetch(location.href).catch(() => null);
    if (response?.status === 401 || response?.status === 404) return location.reload();
    notice("offline", !response?.ok);
    const page = response?.ok ? await parse(response) : null;
    for (const region of asked === generation ? document.querySelectorAll("[data-live]") : []) {
      const fresh = page?.getElementById(region.id);
      if (fresh && !fresh.isEqualNode(region) && !inUse(region)) replace(region, fresh);
    }
  }
  refreshing = false;
}

/** @type {EventSource | undefined} */
let stream;

// A browser allows few connections to one host, so a hidden tab gives its up.
function listen() {
  stream?.close();
  const url = document.querySelector("main")?.dataset.stream;
  if (!url || document.hidden || document.getElementById("problem")) return;
  stream = new EventSource(url);
  stream.addEventListener("message", refresh);
  stream.addEventListener("error", () => {
    refresh();
    if (stream?.readyState === EventSource.CLOSED) setTimeout(listen, 3000);
  });
}

/** @param {HTMLFormElement} form */
async function submit(form) {
  const body = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));
  form.inert = true;
  const response = await fetch(form.action, { method: "POST", body }).catch(() => null);
  form.inert = false;
  if (!response) return notice("toast", true, "The hub cannot be reached. Nothing you typed is lost.");
  const page = await parse(response);
  if (!response.ok) {
    for (const box of form.querySelectorAll("input")) box.checked = false;
    return notice("toast", true, page.getElementById("problem")?.textContent ?? `The hub refused this (${response.status}).`);
  }
  generation += 1;
  if (response.redirected && response.url !== location.href) {
    history.pushState(null, "", response.url);
    scrollTo(0, 0);
  }
  document.title = page.title;
  document.body.replaceWith(page.body);
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || form.method !== "post" || "plain" in form.dataset) return;
  event.preventDefault();
  const warning = event.submitter?.dataset.confirm;
  if (!warning || confirm(warning)) submit(form);
});

document.addEventListener("input", ({ target }) => {
  if (target instanceof HTMLInputElement && target.type === "checkbox") {
    const boxes = "all" in target.dataset ? target.form?.querySelectorAll("input") : [];
    for (const box of boxes ?? []) box.checked = target.checked && !box.disabled;
  } else if (target instanceof HTMLElement) {
    target.dataset.edited = "";
  }
});

/** Closes the menus, but for the one that holds `inside`. @param {EventTarget | null} inside */
function dismiss(inside) {
  notice("toast", false);
  for (const menu of document.querySelectorAll(".dropdown[open], .switcher[open]")) {
    if (!(inside instanceof Node && menu.contains(inside))) menu.removeAttribute("open");
  }
}

document.addEventListener("click", (event) => dismiss(event.target));

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Escape") return dismiss(null);
  if (key === "Enter" && (event.ctrlKey || event.metaKey) && target instanceof HTMLTextAreaElement) return target.form?.requestSubmit();
  if (event.ctrlKey || event.metaKey || event.altKey || (target instanceof Element && target.matches("input, textarea, select"))) return;
  const shortcut = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!(shortcut instanceof HTMLElement)) return;
  event.preventDefault();
  if (shortcut.matches("a")) shortcut.click();
  else shortcut.focus();
});

addEventListener("popstate", () => location.hash || location.reload());
document.addEventListener("visibilitychange", listen);
listen();
