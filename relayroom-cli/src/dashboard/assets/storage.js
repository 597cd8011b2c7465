// The browser's local storage, which may be full or forbidden.

/** @param {string} key @returns {any} */
export function load(key) {
  try {
    return JSON.parse(localStorage.getItem(key) ?? "null");
  } catch (error) {
    console.debug(error);
    return null;
  }
}

/** @param {string} key @param {unknown} value `null` removes it. */
export function store(key, value) {
  try {
    if (value === null) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
  } catch (error) {
    console.debug(error);
  }
}
