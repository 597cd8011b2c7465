// Threads and parts, where a server's answer is not enough to tell.

import assert from "node:assert/strict";
import { eventually, scenario } from "./harness.mjs";
import { inspect } from "./looks.mjs";

const DIFF = `diff --git a/shop/__init__.py b/shop/__init__.py
--- a/shop/__init__.py
+++ b/shop/__init__.py
@@ -1,3 +1,3 @@
 def total(order):
-    return sum(order.lines)
+    return sum(order.lines) + tax(order)
 # In cents`;

/** @param {import("playwright-core").Locator} element */
const isOnScreen = (element) =>
  element.evaluate((it) => it.getBoundingClientRect().top >= 0 && it.getBoundingClientRect().top < innerHeight);

scenario("a long thread opens at its end, and a search at its hit", async ({ room, page, open, press, isTold }) => {
  const filler = "\n\nMore.".repeat(40);
  const { threadId } = await room.run("send", "--part", "web", "--to", "main", "--subject", "Long", `First${filler}`);
  for (const word of ["Rounding", "Third", "Last"]) await room.run("reply", "--part", "web", threadId, word + filler);
  const message = (/** @type {string} */ text) => page.locator(".message", { hasText: text });
  await open(`/threads/${threadId}`);
  await eventually(() => isOnScreen(message("Last")));
  await open("/threads?q=rounding");
  await page.getByRole("link", { name: "Long" }).click();
  await eventually(() => isOnScreen(message("Rounding")));

  await page.getByLabel("All parts").check();
  await page.getByLabel("Reply as human").fill("Stop.");
  await press("Reply");
  await isTold("Sent.");
  assert.ok(await isOnScreen(message("Stop.")));
  assert.equal((await room.run("inbox", "--part", "web")).messages[0].body, "Stop.");
});

scenario("the pages of a team at work", async ({ room, page, open }) => {
  await room.run("part", "add", "api", "db");
  room.start("mcp", "--part", "api");
  await room.run("note", "--part", "api", "Tax: the totals are done\nLeft: rounding, and the tests for refunds");
  const task = ["--part", "db", "--to", "api", "--task", "--tag", "billing", "--subject", "Add tax to the totals"];
  const { threadId } = await room.run("send", ...task, "**Totals** must include it. See [the rules](docs/tax.md).\n\n1. Sum\n2. Round");
  await room.run("reply", "--part", "api", threadId, `Like this, in __init__.py?\n\n${DIFF}`);
  await room.run("reply", "--part", "db", threadId, "--needs-human", "Round each line, or the total?\n\n```sql\nSELECT round(sum(tax)) FROM lines;\n```");
  await room.ask("Drop the old tables?", "Nothing has read legacy_orders since March.");
  const message = "AssertionError: 1099 != 1100\n    at total (shop/orders.py:41)\n    at test_refund (tests/test_orders.py:88)";
  await room.run("event", "error", "--part", "api", "--detail", JSON.stringify({ message, code: "E_ROUND", run: { attempt: 2, files: ["a.py", "b.py"] } }));
  await room.run("event", "limited", "--part", "db", "--detail", JSON.stringify({ resetAt: Date.now() + 3_600_000 }));

  const thread = `threads/${threadId}`;
  const pages = { overview: "", agents: "agents", part: "agents/api", "new-part": "agents/main", threads: "threads?q=rounding+round+tables", thread, raw: `${thread}?raw=1`, events: "events" };
  for (const [name, path] of Object.entries(pages)) {
    await open(path && `/${path}`);
    if (name === "threads") await page.getByText("Start a thread").click();
    await inspect(page, `team-${name}`);
  }
}, { once: true });
