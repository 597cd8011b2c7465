// Links, the tab's title, notifications and the search box.

import assert from "node:assert/strict";
import { eventually, scenario } from "./harness.mjs";

scenario("a link arrives from another site, and through a sign-in with a slip", async ({ room, page, home, visitor, sees }) => {
  const link = `${home}/threads/${await room.ask("Drop the table?")}?before=1#main`;
  const otherSite = "http://localhost/chat";
  await page.route(otherSite, (route) => route.fulfill({ contentType: "text/html", body: `<a href="${link}">Look</a>` }));
  await page.goto(otherSite);
  await page.getByRole("link").click();
  await sees("Drop the table?");

  const stranger = await visitor(null);
  await stranger.page.goto(link);
  await stranger.page.getByLabel("Member's key").fill("wrong");
  await stranger.press("Sign in");
  await stranger.page.getByRole("alert").waitFor();
  await stranger.signIn(room.key);
  assert.equal(stranger.page.url(), link);
});

scenario("a hidden tab counts what waits in its title, and notifies", async ({ room, page, open, isTold }) => {
  await page.clock.install();
  await page.addInitScript(() => {
    window.notified = [];
    window.Notification = class extends EventTarget {
      static permission = "default";
      static requestPermission = async () => (this.permission = "granted");
      constructor(title, { body }) {
        super();
        window.notified.push(`${title}: ${body}`);
      }
    };
  });
  await open("/settings");
  assert.equal(await page.title(), "Settings · shop");
  await page.getByRole("main").getByRole("button", { name: "Turn notifications on" }).click();
  await isTold("you will be told");
  await page.evaluate(() => {
    Object.defineProperties(document, { hidden: { value: true }, hasFocus: { value: () => false } });
    document.dispatchEvent(new Event("visibilitychange"));
  });
  await room.ask("Drop the table?");
  await page.clock.runFor(12_000);
  await eventually(() => page.title(), "(1) Settings · shop");
  assert.match((await page.evaluate(() => window.notified)).join("\n"), /^shop: [^\n]*1 [^\n]*$/);
});

scenario("the search box is a key away, and leads to its hit", async ({ room, page, open }) => {
  await room.learn("Totals are in cents");
  await open("/charts");
  await page.keyboard.press("/");
  await page.keyboard.type("totals\n");
  await page.getByRole("link", { name: "Totals are in cents" }).waitFor();
  await page.waitForLoadState();
  await page.keyboard.press("j");
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "Totals are in cents" }).waitFor();
});

scenario("a member's key says whose it is, in Korean too", async ({ page, open, press, sees, visitor }) => {
  await open("/settings");
  await page.getByLabel("New member's name").fill("김철수");
  await press("Add member");
  await sees("Key for 김철수 (reviewer)");
  const member = await visitor(await page.locator("#secret").textContent());
  await member.open("");
  await member.sees("김철수 · reviewer");
});
