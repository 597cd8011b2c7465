// A click lands on what it was meant for, and updates never stop.

import assert from "node:assert/strict";
import { eventually, scenario } from "./harness.mjs";

/** @param {import("playwright-core").Locator} locator @returns {Promise<[number, number]>} */
async function centre(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return [x + width / 2, y + height / 2];
}

scenario("Reject holds still while proposals come and go, and its dialog names its own", async ({ room, page, open, sees, button, answer, isTold }) => {
  await room.propose("the disk is full");
  await room.propose("the cache is cold");
  await open("/proposals");
  const spot = await centre(button("Reject").last());
  await page.mouse.move(...spot);
  const titles = async (status) => (await room.asOwner("proposal", "list", "--status", status)).proposals;
  await room.asOwner("proposal", "reject", (await titles("pending")).find(({ title }) => title.includes("cache")).id);
  await eventually(() => button("Reject").count(), 1);
  assert(Math.abs((await centre(button("Reject")))[1] - spot[1]) <= 1);
  await room.propose("the port is taken");
  await room.propose("the lock is held");
  await sees("the lock is held");
  await page.mouse.click(...spot);
  assert.match(await answer("yes"), /Reject “the disk is full”\?\s+This failure will never be proposed again/);
  await isTold("Rejected.");
  assert.deepEqual((await titles("pending")).map(({ title }) => title).sort(), ["the lock is held", "the port is taken"]);
});

scenario("the second half of a double click presses nothing", async ({ room, page, open, button, isTold }) => {
  await open(`/knowledge/${await room.learn("Totals are in cents")}`);
  await button("Confirm").click();
  await isTold("promoted to trusted");
  await page.mouse.move(...(await centre(button("Retire"))));
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  assert.equal(await page.getByRole("dialog").count(), 0);
  await button("Retire").click();
  assert.match(await page.getByRole("dialog").innerText(), /Retire “Totals are in cents”\?/);
});

scenario("rotating the CI key and unmapping ask first, and a key can be copied", async ({ room, page, open, press, answer, isTold, sees }) => {
  const id = await room.learn("Totals are in cents");
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await open(`/checks?q=${id}`);
  await page.getByLabel("Check's name").fill("unit");
  await page.getByLabel("Choose Totals are in cents").check();
  await press("Map");
  await press("Unmap");
  assert.match(await answer("no"), /Unmap unit from “Totals are in cents”\?\s+The check loses its vote/);

  await open("/settings");
  await press("Issue a key");
  await sees("CI key for shop");
  await room.ask("Anything");
  await page.getByRole("link", { name: "Overview 1" }).waitFor();
  await press("Copy");
  await isTold("Copied.");
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), await page.locator("#secret").textContent());
  await page.getByRole("link", { name: "Done" }).click();
  await press("Rotate");
  assert.match(await answer("yes"), /Rotate the CI key of shop\?\s+The present key stops working in 24 hours/);
  await sees("This is shown only once.");
  await open(`/knowledge/${id}`);
  await sees("Tested by");
});

scenario("neither selected text nor an open menu stops an update", async ({ room, page, open, sees, button }) => {
  const thread = await room.ask("Tables", "May I add a table?");
  await open(`/threads/${thread}`);
  await page.getByText("May I add a table?").selectText();
  await room.run("reply", "--part", "web", thread, "And drop the others?");
  await sees("And drop the others?");
  assert.equal(await page.evaluate(() => getSelection().toString().trim()), "May I add a table?");

  await open("/agents");
  await page.getByLabel("Manage web").click();
  await room.run("part", "add", "docs");
  await page.getByLabel("Manage docs").waitFor();
  await button("Remove").click();
  assert.match(await page.getByRole("dialog").innerText(), /Remove web\?/);
});

scenario("ticks and the focus stay with their rows, and a stale action says that it did nothing", async ({ room, page, open, sees, press, isTold }) => {
  const id = await room.learn("Totals are in cents");
  await open("/knowledge?state=candidate");
  await page.keyboard.press("j");
  await page.keyboard.press("x");
  await room.learn("Deploys need a tag");
  await sees("Deploys need a tag");
  assert.deepEqual(await page.locator(":checked").evaluateAll((boxes) => boxes.map((box) => box.value)), [id]);
  await page.keyboard.press("Enter");
  await press("Support");
  await isTold("Done: recorded.");
  await press("Support");
  await isTold("Nothing changed: already recorded.");
});
