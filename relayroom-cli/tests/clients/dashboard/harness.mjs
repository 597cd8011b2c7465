// A browser test is one `scenario` in a `*.test.mjs` file of this folder. It gets a new room, its hub,
// and a page on which the owner is signed in:
//
//   scenario("a question appears", async ({ room, open, sees }) => {
//     await open("/threads");
//     await room.ask("Drop the table?");
//     await sees("Drop the table?");
//   });
//
// It also fails on a script's error, a breach of the content security policy, or a request to another host.
// tests/cli/browser.rs runs them all. After `cargo build`, `node --test FILE` runs one file, with these variables:
//   POSTGRES  a database's URL, for rooms that are there and not in SQLite
//   HTTPS     if set, the browser reaches the hub through an HTTPS proxy
//   ASSETS    if set, styles and scripts come from their source files, so that a change needs no build
//   SHOTS     a folder in which `inspect` leaves its pictures

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { after, test } from "node:test";
import { chromium } from "playwright-core";
import { Proxy } from "./proxy.mjs";
import { Room } from "./room.mjs";

/** @typedef {import("playwright-core").Page} Page */

const { ASSETS, HTTPS, POSTGRES } = process.env;
const SOURCES = `${import.meta.dirname}/../../../src/dashboard/assets`;
/** Only a failure waits this long, so it can suit a loaded machine. */
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 60_000);

/** @type {Promise<import("playwright-core").Browser> | undefined} */
let browser;
after(async () => (await browser)?.close());

function launch() {
  const onlyLoopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1";
  const executablePath = execSync("command -v chromium").toString().trim();
  return chromium.launch({ executablePath, args: ["--disable-quic", "--disable-gpu", onlyLoopback] });
}

/**
 * Runs in the page, which then neither gives up on the hub nor drops a notice because the machine is busy.
 * A test of those deadlines uses `page.clock`, which takes this timer's place.
 * @param {number} patience
 */
function stretchDeadlines(patience) {
  const plain = setTimeout;
  window.setTimeout = (act, ms, ...rest) => plain(act, ms >= 5000 ? ms + patience : ms, ...rest);
}

/** Waits until `read` gives `expected`. @param {() => unknown} read @param {unknown} [expected] */
export async function eventually(read, expected = true) {
  for (const end = Date.now() + PATIENCE_MS; ; await new Promise((resolve) => setTimeout(resolve, 30))) {
    const actual = await read();
    try {
      return assert.deepEqual(actual, expected);
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

/** What a person does on a page. @param {Page} page @param {string} home The project's URL. */
function person(page, home) {
  const button = (/** @type {string} */ name) => page.getByRole("button", { name, exact: true });
  return {
    page,
    home,
    button,
    /** @param {string} path Such as "/threads". */
    open: (path) => page.goto(home + path),
    /** @param {string | RegExp} text */
    sees: (text) => page.getByText(text).filter({ visible: true }).first().waitFor(),
    /** @param {string} name */
    press: (name) => button(name).click(),
    /** Waits for the notice that an action leaves. @param {string | RegExp} text */
    isTold: (text) => page.locator("#notice", { hasText: text }).waitFor(),
    /** Answers the open dialog, and gives its text. @param {"yes" | "no"} choice */
    async answer(choice) {
      const dialog = page.getByRole("dialog");
      const text = await dialog.innerText();
      await dialog.locator(`[value=${choice}]`).click();
      return text;
    },
    /** Fills in the sign-in form. @param {string} key */
    async signIn(key) {
      await page.getByLabel("Member's key").fill(key);
      await page.keyboard.press("Enter");
      await page.locator("#app").waitFor();
    },
  };
}

/**
 * @typedef {ReturnType<typeof person>} Person
 * @typedef {object} Stage
 * @property {Room} room
 * @property {Proxy} proxy Only with the option `proxied`.
 * @property {(key: string | null, options?: import("playwright-core").BrowserContextOptions) => Promise<Person>} visitor
 *   Somebody in a browser of their own, who is signed in with `key` if there is one.
 */

/**
 * @param {string} name
 * @param {(stage: Person & Stage) => Promise<unknown>} play
 * @param {{ proxied?: boolean, once?: boolean }} [options] `once` is for looks, on which neither store nor proxy bears.
 */
export function scenario(name, play, { proxied = false, once = false } = {}) {
  test(name, { skip: once && Boolean(HTTPS || POSTGRES) }, async () => {
    browser ??= launch();
    await using cleanup = new AsyncDisposableStack();
    const room = cleanup.use(await Room.create(POSTGRES));
    const proxy = HTTPS || proxied ? cleanup.use(await Proxy.start(HTTPS ? room.home : null)) : null;
    const hub = await room.serve(HTTPS ? proxy?.url : undefined);
    proxy?.forwardTo(hub);
    const url = proxy?.url ?? hub;
    /** @type {string[]} */
    const problems = [];

    /** @type {Stage["visitor"]} */
    async function visitor(key, options) {
      const context = cleanup.use(await (await browser).newContext({ ignoreHTTPSErrors: true, ...options }));
      context.setDefaultTimeout(PATIENCE_MS);
      await context.addInitScript(stretchDeadlines, PATIENCE_MS);
      context.on("weberror", (error) => problems.push(String(error.error().stack)));
      context.on("dialog", (dialog) => problems.push(dialog.message()) && dialog.dismiss());
      context.on("request", (request) => request.url().startsWith(url) || request.isNavigationRequest() || problems.push(request.url()));
      context.on("console", (line) => line.text().includes("Content Security Policy") && problems.push(line.text()));
      if (ASSETS) await context.route("**/assets/*/*", (route) => route.fulfill({ path: `${SOURCES}/${route.request().url().split("/").at(-1)}` }));
      if (key) await context.request.post(`${url}/sign-in`, { form: { key }, maxRedirects: 0 });
      return person(await context.newPage(), `${url}/p/${room.project}`);
    }

    const owner = await visitor(room.key);
    try {
      await play({ ...owner, room, proxy, visitor });
    } catch (error) {
      console.error(problems, owner.page.url(), await owner.page.locator("body").innerText().catch(String));
      throw error;
    }
    assert.deepEqual(problems, []);
  });
}
