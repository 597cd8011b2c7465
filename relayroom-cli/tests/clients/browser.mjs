// An owner's session in Chromium, while other processes write to the room. Argument: the hub's URL.
import assert from "node:assert/strict";
import { execFileSync, execSync, spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { chromium } from "playwright-core";

const relayroom = (...words) => JSON.parse(execFileSync("relayroom", ["--json", ...words]));
const browser = await chromium.launch({ executablePath: execSync("command -v chromium").toString().trim(), args: ["--disable-quic"] });
const problems = [];

async function signIn(key) {
  const page = await (await browser.newContext()).newPage();
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("dialog", (dialog) => (dialog.type() === "confirm" ? dialog.accept() : problems.push(dialog.message())));
  page.on("request", (request) => request.url().startsWith(process.argv[2]) || problems.push(request.url()));
  page.on("console", (line) => line.text().includes("Content Security Policy") && problems.push(line.text()));
  await page.goto(process.argv[2]);
  await page.getByLabel("key").fill(key);
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "Overview" }).waitFor();
  return page;
}

const page = await signIn(readFileSync("../key", "utf8"));
const sees = (text) => page.getByText(text).first().waitFor();
const press = (name) => page.getByRole("button", { name, exact: true }).click();
await sees("Connect your first agent");

await page.evaluate(() => (window.neverReloaded = true));
const agent = spawn("relayroom", ["mcp", "--part", "web"]);
await page.locator(".chip", { hasText: "web" }).waitFor();
const hostile = "May I? <img src=x onerror=alert(1)> ![x](http://127.0.0.1:9/x.png)";
const { threadId } = relayroom("send", "--part", "web", "--to", "human", "--subject", "Drop the table", hostile);
await sees("Mail for you");
assert(await page.evaluate(() => window.neverReloaded));

await page.getByRole("link", { name: "Drop the table" }).first().click();
const draft = page.getByLabel("Reply as human");
await draft.fill("Not ");
relayroom("reply", "--part", "web", threadId, "It is **empty**.");
await page.locator(".markdown strong", { hasText: "empty" }).waitFor();
await page.keyboard.type("yet.");
await page.keyboard.press("Control+Enter");
await sees("web: not seen");
assert.equal(relayroom("inbox", "--part", "web").messages[0].body, "Not yet.");
await sees("web: seen");

const { id } = relayroom("learn", "--kind", "fact", "--title", "Totals are in cents", "Divide by 100.");
await page.getByRole("link", { name: "Knowledge" }).click();
await page.getByLabel("All").check();
await press("Confirm chosen");
await sees("No candidate entries.");
assert.equal(relayroom("recall", "--part", "web", "totals").entries[0].id, id);

relayroom("event", "error", "--part", "web", "--detail", JSON.stringify({ contradicts: id, message: "v2 gave dollars" }));
await page.getByRole("link", { name: "contradicted 1" }).click();
await page.getByRole("link", { name: "Totals are in cents" }).click();
assert.match(await page.getByRole("button", { name: "Confirm" }).textContent(), /blocked until \d{4}-.*part:web.*v2 gave dollars/);

await page.getByText("Revise", { exact: true }).click();
await press("Write the revision");
await sees("a revision must change the title or the body");
assert.equal(await page.getByLabel("Body").inputValue(), "Divide by 100.");

const reviewer = await signIn(relayroom("member", "add", "kim", "--role", "reviewer", "--key-file", "../key").key);
relayroom("member", "remove", "kim", "--key-file", "../key");
await reviewer.getByLabel("key").waitFor();

assert.deepEqual(problems, []);
agent.stdin.end();
await browser.close();
