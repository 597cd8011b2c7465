// Deciding on knowledge from its lists.

import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { eventually, scenario } from "./harness.mjs";
import { inspect } from "./looks.mjs";

/** @param {import("./room.mjs").Room} room @param {string[]} ids */
async function statesOf(room, ids) {
  const states = [];
  for (const id of ids) states.push((await room.asOwner("knowledge", "show", id)).state);
  return states;
}

scenario("a key decides the focused row, or else the ticked ones", async ({ room, page, open, sees, isTold, answer }) => {
  const ids = [];
  for (const title of ["Dates are UTC", "Ports are fixed", "Seeds run last", "Totals are in cents"]) ids.unshift(await room.learn(title));
  const { keyboard } = page;
  await open("/knowledge?state=candidate&newest=1");
  await keyboard.press("c");
  await isTold("Choose at least one entry");

  // A question that is declined leaves nothing ticked for the next key.
  await keyboard.type("jr");
  assert.match(await answer("no"), /Totals are in cents/);
  assert.equal(await page.locator(":checked").count(), 0);
  await keyboard.down("c");
  await isTold("promoted to trusted");
  await keyboard.down("c");
  await keyboard.up("c");

  await keyboard.type("xjx");
  await sees("2 chosen");
  await keyboard.press("r");
  assert.match(await answer("yes"), /Seeds run last\s+Ports are fixed/);
  await isTold("retired for good (2 of 2)");
  assert.deepEqual(await statesOf(room, ids), ["trusted", "retired", "retired", "candidate"]);
  assert.match(page.url(), /state=candidate&newest=1$/);
});

scenario("Shift ticks a range, and Enter on a box decides nothing", async ({ room, page, open, sees }) => {
  const ids = [await room.learn("Dates are UTC"), await room.learn("Ports are fixed"), await room.learn("Seeds run last")];
  await open("/knowledge");
  await page.getByLabel("Choose Dates").click();
  await page.getByLabel("Choose Seeds").click({ modifiers: ["Shift"] });
  await sees("3 chosen");
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "Seeds run last" }).waitFor();
  assert.deepEqual(new Set(await statesOf(room, ids)), new Set(["candidate"]));
});

scenario("lists with corrections, look-alikes and stale entries", async ({ room, page, open }) => {
  const commit = async (/** @type {string} */ text) => {
    await writeFile(`${room.repo}/seed.sql`, text);
    await room.git("add", "-A");
    await room.git("commit", "-qm", "Seed");
  };
  const learn = async (/** @type {string[]} */ ...words) => (await room.run("learn", "--kind", "pitfall", "--title", ...words)).id;
  await commit("CREATE TABLE orders;\nCREATE TABLE users;\n");
  const seeds = await learn("Seed users before orders", "--path", "seed.sql", "--when", "a fresh database", "Each order refers to a user.");
  const wrong = await room.learn("Totals are in cents", "Divide each total by 100.");
  await room.asOwner("knowledge", "confirm", seeds, wrong);
  await room.asOwner("knowledge", "pin", seeds);
  await room.asOwner("ci", "map", "integration/checkout", seeds);
  await commit("CREATE TABLE orders;\nCREATE TABLE people;\n");
  await room.run("event", "error", "--part", "web", "--detail", JSON.stringify({ contradicts: wrong, message: "v2 gave dollars" }));
  const correction = await learn("Amounts are dollars since v2", "--replaces", wrong, "Show each total as it is.");
  await room.learn("Totals are always in cents", "Divide each total by 100 first.");

  await open("/knowledge?state=stale");
  await eventually(() => page.getByText("seed.sql has changed").isVisible());
  const pages = { candidates: "knowledge", all: "knowledge?state=all", stale: `knowledge/${seeds}`, correction: `knowledge/${correction}`, checks: "checks", deeds: "ledger", scales: "charts" };
  for (const [name, path] of Object.entries(pages)) {
    await open(`/${path}`);
    await inspect(page, name);
  }
}, { once: true });
