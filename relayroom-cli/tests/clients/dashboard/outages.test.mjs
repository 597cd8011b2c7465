// A hub or a proxy that fails is noticed, and costs nothing.

import assert from "node:assert/strict";
import { scenario } from "./harness.mjs";

const PROXIED = { proxied: true };

scenario("a proxy's 404 leaves the page and its text as they are", async ({ room, proxy, page, open, sees, press, isTold }) => {
  const thread = await room.ask("Drop the table?");
  await open(`/threads/${thread}`);
  await page.getByLabel("Reply as human").fill("Not yet.");
  proxy.intercept = (request, response) => !request.url.endsWith("/live") && response.writeHead(404).end("<h1>No route</h1>");
  await room.ask("Something else");
  await sees("Not connected to the hub");
  await press("Reply");
  await isTold("HTTP 404");
  proxy.intercept = null;
  await press("Reply");
  await isTold("Sent.");
  assert.equal((await room.run("inbox", "--part", "web")).messages[0].body, "Not yet.");
}, PROXIED);

scenario("updates go on after a refresh is cut after its headers", async ({ room, proxy, page, open, sees }) => {
  await open("/threads");
  proxy.intercept = (request, response) => {
    if (!request.headers["x-refresh"]) return false;
    response.writeHead(200, { "content-length": 999 }).write("<!DOCTYPE html>", () => response.destroy());
    return true;
  };
  await room.ask("The first");
  await sees("Not connected to the hub");
  proxy.intercept = null;
  await room.ask("The second");
  await sees("The second");
  await page.getByText("Not connected to the hub").waitFor({ state: "hidden" });
}, PROXIED);

scenario("a hub that hangs is noticed, and the form can be sent again", async ({ room, proxy, page, open, sees, press, isTold }) => {
  await page.clock.install();
  await open(`/threads/${await room.ask("Drop the table?")}`);
  await page.getByLabel("Reply as human").fill("Not yet.");
  proxy.intercept = () => true;
  await press("Reply");
  await page.clock.runFor(2000);
  await isTold(/Waiting for the hub|did not answer/);
  await page.clock.runFor(15_000);
  await isTold("The hub did not answer.");
  await page.clock.runFor(30_000);
  await sees("Not connected to the hub");
  proxy.intercept = null;
  await press("Reply");
  await isTold("Sent.");
}, PROXIED);

scenario("a removed member's open page is signed out", async ({ room, visitor }) => {
  const kim = await visitor((await room.asOwner("member", "add", "kim", "--role", "reviewer")).key);
  await kim.open("");
  await room.asOwner("member", "remove", "kim");
  await kim.page.getByLabel("Member's key").waitFor();
});
