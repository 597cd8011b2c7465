// An owner's main job, while other processes write to the room.

import assert from "node:assert/strict";
import { scenario } from "./harness.mjs";

scenario("an owner sees an agent come online and answers it", async ({ room, page, open, sees }) => {
  await open("");
  await sees("Connect your first agent");
  room.start("mcp", "--part", "web");
  await page.locator("#Online [data-row]", { hasText: "web" }).waitFor();
  const thread = await room.ask("Drop the table", "May I? <img src=x onerror=alert(1)> ![x](/x.png)");
  await page.getByRole("link", { name: "Drop the table" }).first().click();
  await page.getByLabel("Reply as human").fill("Not ");
  await room.run("reply", "--part", "web", thread, "It is **empty**.");
  await page.locator(".markdown strong", { hasText: "empty" }).waitFor();
  await page.keyboard.type("yet.");
  await page.keyboard.press("Control+Enter");
  await page.locator(".message", { hasText: "Not yet." }).waitFor();
  assert.equal((await room.run("inbox", "--part", "web")).messages[0].body, "Not yet.");
});

scenario("an owner confirms an entry, and cannot once it is contradicted", async ({ room, page, open, sees, press }) => {
  const id = await room.learn("Totals are in cents");
  await open("/knowledge?state=candidate");
  await page.getByLabel("All").check();
  await press("Confirm chosen");
  await sees("No candidate entries.");
  assert.equal((await room.run("recall", "--part", "web", "totals")).entries[0].id, id);

  await room.run("event", "error", "--part", "web", "--detail", JSON.stringify({ contradicts: id, message: "v2 gave dollars" }));
  await page.getByRole("link", { name: "contradicted 1" }).click();
  await page.getByRole("link", { name: "Totals are in cents" }).click();
  assert.match(await page.getByRole("button", { name: "Confirm" }).textContent(), /blocked until \d{4}-.*web.*v2 gave dollars/);
});

scenario("forms work without a script", async ({ room, visitor }) => {
  const thread = await room.ask("Drop the table?");
  const { page, open, press, isTold, signIn, sees } = await visitor(null, { javaScriptEnabled: false });
  await open(`/threads/${thread}`);
  await signIn(room.key);
  await page.getByLabel("Reply as human").fill("Go on.");
  await press("Reply");
  await isTold("Sent.");
  await page.reload();
  assert.equal(await page.locator("#notice").innerText(), "");

  await page.getByLabel("Reply as human").fill("One more thing");
  await room.run("close", "--part", "web", thread);
  await press("Reply");
  await sees("That did not work");
  await sees("One more thing");
});
