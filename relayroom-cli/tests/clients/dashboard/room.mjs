// A room in a throw-away repository, with the parts `main`, `web` and `api`, and the processes that work in it.

import { execFile, spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

const BINARY = process.env.RELAYROOM ?? `${import.meta.dirname}/../../../../target/debug/relayroom`;

export class Room {
  /** The owner's. */
  key = "";
  project = "";
  /** @type {import("node:child_process").ChildProcess[]} */
  #children = [];

  /** @param {string} home @param {string} [postgres] */
  constructor(home, postgres) {
    this.home = home;
    this.repo = `${home}/shop`;
    const database = postgres && { RELAYROOM_DB: `${postgres}?schema=browser_${randomInt(2 ** 47)}` };
    this.options = { cwd: this.repo, env: { PATH: process.env.PATH, HOME: home, TMUX_TMPDIR: home, RELAYROOM_BACKUPS: "off", ...database } };
  }

  /** @param {string} [postgres] */
  static async create(postgres) {
    const room = new Room(await mkdtemp(`${tmpdir()}/room-`), postgres);
    await mkdir(room.repo);
    await room.git("init", "-q");
    room.key = (await room.run("init")).ownerKey;
    await room.run("part", "add", "web", "api");
    room.project = `prj_${room.key.split("_")[1]}`;
    await writeFile(`${room.home}/key`, room.key);
    return room;
  }

  /** @param {...string} words */
  git(...words) {
    return promisify(execFile)("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...words], this.options);
  }

  /** Runs a command, and gives its JSON. @param {...string} words @returns {Promise<any>} */
  async run(...words) {
    return JSON.parse((await promisify(execFile)(BINARY, ["--json", ...words], this.options)).stdout);
  }

  /** @param {...string} words */
  asOwner(...words) {
    return this.run("--key-file", `${this.home}/key`, ...words);
  }

  /** Starts a command that runs until the test ends, such as `mcp --part web`. @param {...string} words */
  start(...words) {
    const child = spawn(BINARY, words, { ...this.options, stdio: ["pipe", "pipe", "ignore"] });
    this.#children.push(child);
    return child;
  }

  /** @param {string} [publicUrl] @returns {Promise<string>} The hub's URL. */
  async serve(publicUrl) {
    const hub = this.start("--json", "serve", "--listen", "127.0.0.1:0", ...(publicUrl ? ["--public-url", publicUrl] : []));
    const [line] = await once(createInterface(hub.stdout), "line");
    return JSON.parse(line).url;
  }

  /** The part `web` asks a person. @param {string} subject @returns {Promise<string>} The thread. */
  async ask(subject, body = "May I?") {
    return (await this.run("send", "--part", "web", "--to", "human", "--subject", subject, body)).threadId;
  }

  /** @param {string} title @returns {Promise<string>} The candidate. */
  async learn(title, body = `More about: ${title}`) {
    return (await this.run("learn", "--kind", "fact", "--title", title, body)).id;
  }

  /** Two parts run into a failure, which makes it a proposal. @param {string} message */
  async propose(message) {
    for (const part of ["web", "api"]) await this.run("event", "error", "--part", part, "--detail", JSON.stringify({ message }));
  }

  async [Symbol.asyncDispose]() {
    const running = this.#children.filter((child) => child.exitCode === null && child.signalCode === null);
    await Promise.all(running.map((child) => child.kill("SIGKILL") && once(child, "exit")));
    await rm(this.home, { recursive: true, force: true, maxRetries: 5 });
  }
}
