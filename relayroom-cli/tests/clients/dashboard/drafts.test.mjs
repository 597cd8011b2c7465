// Typed text survives everything, and is never taken for what is in force.

import assert from "node:assert/strict";
import { eventually, scenario } from "./harness.mjs";

scenario("a reply survives Hold, Reopen, a closing and a reload, until it is sent", async ({ room, page, open, press, isTold }) => {
  const thread = await room.ask("Drop the table?");
  const reply = page.getByLabel("Reply as human");
  await open(`/threads/${thread}`);
  await reply.fill("Not yet.");
  await press("Hold");
  await press("Reopen");
  await isTold("The thread is open.");
  assert.equal(await reply.inputValue(), "Not yet.");
  await page.reload();
  assert.equal(await reply.inputValue(), "Not yet.");

  await press("Mark as handled");
  await isTold("It no longer waits.");
  await room.run("close", "--part", "web", thread);
  await isTold(/Your text is kept:\s+Not yet\./);
  await press("Reopen");
  assert.equal(await reply.inputValue(), "Not yet.");
  await press("Reply");
  await isTold("Sent.");
  assert.equal(await reply.inputValue(), "");
  await page.reload();
  assert.equal(await reply.inputValue(), "");
});

scenario("a reply survives an ended sign-in, and is shown to no other member", async ({ room, page, open, press, signIn }) => {
  const thread = await room.ask("Drop the table?");
  const { key } = await room.asOwner("member", "add", "kim", "--role", "reviewer");
  const reply = page.getByLabel("Reply as human");
  await open(`/threads/${thread}`);
  await reply.fill("Not yet.");
  await page.context().clearCookies();
  await room.ask("Something else");
  await signIn(key);
  assert.equal(await reply.inputValue(), "");

  await press("Sign out");
  await signIn(room.key);
  await open(`/threads/${thread}`);
  assert.equal(await reply.inputValue(), "Not yet.");
  assert(!(await page.evaluate(() => JSON.stringify(localStorage))).includes(key));
});

scenario("saving one limit keeps the other's text and the focus, and says what is in force", async ({ room, page, open, isTold, sees }) => {
  const [wakes, recipients] = ["wakes-per-hour", "max-recipients"].map((name) => page.getByLabel(name, { exact: true }));
  const save = page.locator("form", { has: recipients }).getByRole("button", { name: "Save" });
  await open("/settings");
  await wakes.fill("77");
  await recipients.fill("999");
  await save.click();
  await isTold("must be from 1 to 200");
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.type("1");
  await page.keyboard.press("Enter");
  await isTold("Saved: max-recipients is 1.");
  await page.keyboard.press("End");
  await page.keyboard.type("2");
  assert.deepEqual([await wakes.inputValue(), await recipients.inputValue()], ["77", "12"]);

  await page.getByRole("link", { name: "Charts" }).click();
  await page.getByRole("heading", { name: "Charts" }).waitFor();
  await page.goBack();
  await sees("Not saved: 30 is in force");
  await page.locator("form", { has: recipients }).getByRole("button", { name: "Undo" }).click();
  await save.click();
  await isTold("Nothing changed: max-recipients was already 1.");
  await room.asOwner("config", "set", "max-recipients", "5");
  await eventually(() => recipients.inputValue(), "5");
});

scenario("a purge takes an entry's text from its open page and from its draft", async ({ room, page, open }) => {
  const id = await room.learn("The CANARY title", "The CANARY body");
  await open(`/knowledge/${id}`);
  await page.getByText("Revise", { exact: true }).click();
  await page.getByLabel("Body").fill("The CANARY body, and more");
  await room.asOwner("knowledge", "purge", id);
  await page.getByRole("heading", { name: "A purged entry" }).waitFor();
  assert.doesNotMatch((await page.content()) + (await page.evaluate(() => JSON.stringify(localStorage))), /CANARY/);
});

scenario("a refused or questioned revision keeps its text, and masking is told", async ({ room, page, open, press, isTold, sees }) => {
  const id = await room.learn("Logins", "Ask.");
  await open(`/knowledge/${id}`);
  await page.getByText("Revise", { exact: true }).click();
  await press("Write the revision");
  await isTold("a revision must change the title");
  await page.getByLabel("Body").fill("Use DB_PASS=hunter22");
  await press("Write the revision");
  await sees("This looks like a secret");
  await page.goBack();
  assert.equal(await page.getByLabel("Body").inputValue(), "Use DB_PASS=hunter22");
  await press("Write the revision");
  await sees("This looks like a secret");
  await press("Write the revision");
  await isTold("was masked");
  assert.doesNotMatch(await page.evaluate(() => JSON.stringify(localStorage)), /hunter22/);

  await page.getByText("Contradict", { exact: true }).first().click();
  await page.getByLabel("What did you see?").fill("It is DB_PASS=hunter23");
  await press("Contradict");
  await isTold(/demoted.*was masked/);
});
