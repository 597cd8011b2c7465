// Every page fits each width, and passes axe.

import assert from "node:assert/strict";
import { scenario } from "./harness.mjs";
import { inspect } from "./looks.mjs";

const ONCE = { once: true };
const SECTIONS = ["", "agents", "threads", "knowledge", "proposals", "ledger", "events", "charts", "settings"];
const KOREAN = "데이터베이스 마이그레이션을 실행하기 전에 반드시 백업을 확인해야 합니다 그렇지 않으면 주문내역이 사라집니다";

scenario("an empty room's pages", async ({ page, open, visitor }) => {
  for (const section of [...SECTIONS, "checks", "search", "nowhere"]) {
    await open(section && `/${section}`);
    await inspect(page, `empty-${section || "overview"}`);
  }
  const stranger = await visitor(null);
  await stranger.open("");
  await inspect(stranger.page, "sign-in");
}, ONCE);

scenario("a full room's pages", async ({ room, page, open, press }) => {
  const [part, member] = ["a-part-with-a-name-of-32-letters", "a-member-with-a-very-long-name-1"];
  await room.asOwner("member", "add", member, "--role", "owner");
  await room.asOwner("part", "token", part);
  await room.run("event", "turn", "--part", part);
  const thread = await room.ask(KOREAN, `May I drop \`${"legacy_orders_".repeat(9)}\`?`);
  const [entry, other] = [await room.learn("Totals are in cents"), await room.learn(KOREAN)];
  await room.asOwner("knowledge", "confirm", other);
  await room.asOwner("ci", "map", "integration/checkout-and-payments", entry);
  await room.propose("connect ECONNREFUSED 127.0.0.1:5432");

  const pages = { thread: `threads/${thread}`, entry: `knowledge/${entry}`, purge: `purge?place=${entry}`, search: "search?q=totals+legacy" };
  for (const [name, path] of [...SECTIONS.map((it) => [it || "overview", it]), ...Object.entries(pages)]) {
    await open(path && `/${path}`);
    await inspect(page, name);
  }
  await open("/proposals");
  await press("Reject");
  await inspect(page, "dialog");
}, ONCE);

scenario("a phone has its sections in one row, and breaks Korean between words", async ({ room, page, open }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  await open(`/threads/${await room.ask("Backups", KOREAN)}`);
  assert.equal(await page.locator("#sections a").evaluateAll((links) => new Set(links.map((link) => link.offsetTop)).size), 1);
  const linesOfEachWord = await page.getByText(KOREAN).evaluate(({ firstChild: text }) =>
    [...text.data.matchAll(/\S+/g)].map(({ 0: word, index }) => {
      const range = new Range();
      range.setStart(text, index);
      range.setEnd(text, index + word.length);
      return range.getClientRects().length;
    }),
  );
  assert.deepEqual(new Set(linesOfEachWord), new Set([1]));
}, ONCE);
