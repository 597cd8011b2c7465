// The main job, driven by the official TypeScript SDK. Arguments: for each of api and web, its
// worktree or, if HUB names a hub, its token.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

function transport(identity) {
  if (!process.env.HUB) return new StdioClientTransport({ command: "relayroom-mcp", cwd: identity });
  const requestInit = { headers: { authorization: `Bearer ${identity}` } };
  return new StreamableHTTPClientTransport(new URL("/mcp", process.env.HUB), { requestInit });
}

async function connect(identity) {
  const client = new Client({ name: "sdk", version: "1" });
  await client.connect(transport(identity));
  assert.equal((await client.listTools()).tools.length, 15);
  const call = async (name, args = {}) => JSON.parse((await client.callTool({ name, arguments: args })).content[0].text);
  return { call, close: () => client.close() };
}

const confirm = (id) => spawnSync("relayroom", ["knowledge", "confirm", id, "--key-file", "../key"], { encoding: "utf8" });
const [api, web] = await Promise.all(process.argv.slice(2).map(connect));

const online = (await web.call("roster")).parts.filter((row) => row.online).map((row) => row.part);
assert.deepEqual(online, ["api", "web"]);

const waiting = api.call("inbox", { waitSeconds: 30 });
await web.call("send", { to: ["api"], subject: "Totals", body: "Cents?" });
await api.call("reply", { threadId: (await waiting).messages[0].threadId, body: "Cents." });
assert.equal((await web.call("inbox")).messages[0].body, "Cents.");

const { id } = await api.call("learn", { kind: "fact", title: "Totals are in cents", body: "Divide by 100." });
const recall = () => web.call("recall", { query: "totals" });
assert.deepEqual((await recall()).entries, []);
assert.equal(confirm(id).status, 0);
assert.equal((await recall()).entries[0].id, id);

await api.call("event", { type: "error", detail: { contradicts: id, message: "v2 gave dollars" } });
const after = await recall();
assert.deepEqual([after.entries, after.retracted], [[], [{ id, title: "Totals are in cents", state: "contradicted" }]]);
const refusal = confirm(id);
assert.equal(refusal.status, 1);
assert.match(refusal.stderr, /blocked until \d{4}-.*v2 gave dollars/);

await Promise.all([api.close(), web.close()]);
