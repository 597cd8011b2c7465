// Asks the hub for a page.

import { one } from "./dom.js";

const PATIENCE_MS = 15_000;

/**
 * @typedef {object} Answer
 * @property {Response} response
 * @property {Document} page
 * @property {boolean} isOurs A proxy may answer in the hub's place.
 */

/**
 * @param {string} url @param {RequestInit} options
 * @returns {Promise<Answer | null>} `null` if the whole of it did not come in time.
 */
export async function ask(url, options) {
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(), PATIENCE_MS);
  try {
    const response = await fetch(url, { ...options, signal: controller.signal });
    const text = await response.text();
    const page = new DOMParser().parseFromString(text, "text/html");
    const isOurs = one("meta[name=generator][content=RelayRoom]", page) !== null;
    // A proxy can end a body early and make it look complete.
    return isOurs && !text.trimEnd().endsWith("</html>") ? null : { response, page, isOurs };
  } catch (error) {
    console.debug(error);
    return null;
  } finally {
    clearTimeout(timer);
  }
}

/** @param {Answer | null} answer */
export const isSignedOut = (answer) => answer !== null && answer.isOurs && answer.response.status === 401;
