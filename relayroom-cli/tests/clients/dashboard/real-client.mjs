// Watches Claude Code from the dashboard. scenarios/dashboard.sh runs this, with the hub's URL and an owner's key.

import { execFile, execSync } from "node:child_process";
import { promisify } from "node:util";
import { chromium } from "playwright-core";

const [url, key] = process.argv.slice(2);
const shell = (/** @type {string} */ command) => promisify(execFile)("bash", ["-c", command]);

await using browser = await chromium.launch({ executablePath: execSync("command -v chromium").toString().trim() });
const page = await browser.newPage();
page.setDefaultTimeout(180_000);
const sees = (/** @type {string} */ selector, /** @type {string | RegExp} */ hasText) => page.locator(selector, { hasText }).waitFor();
await page.goto(`${url}/sign-in`);
await page.getByLabel("Member's key").fill(key);
await page.keyboard.press("Enter");

await sees("#Online", "No agent is online.");
await shell("tmux new -ds main -x 120 -y 40 claude >/dev/null");
await sees("#Online [data-row=main]", /Claude Code.*ready/s);
console.log("It came online");

await page.locator("#Online").getByRole("link", { name: "main" }).click();
await page.getByText("Write to main").click();
await page.getByLabel("Subject").fill("Wake up");
await page.getByLabel("Message").fill("Are you there?");
await page.getByRole("button", { name: "Send as human" }).click();
await sees(".receipts", "main: seen");
await page.locator("#thread-status").getByRole("link", { name: "main" }).click();
await sees(".facts", /Last woken\s*(just now|\d+ min ago)/);
console.log("It was woken, and saw its mail");

await page.getByRole("link", { name: "Overview" }).click();
for (const part of ["api", "web"]) await shell(`cd ../${part} && claude --permission-mode acceptEdits -p edit-${part} </dev/null`);
await sees("#Overlapping-edits", /seed\.sql\s*api, web/);
console.log("Two others' edits overlap");

await shell("tmux kill-server");
await sees("#Online", "No agent is online.");
