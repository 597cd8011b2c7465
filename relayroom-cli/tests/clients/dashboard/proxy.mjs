// A reverse proxy on loopback, which a test can make fail as real ones do.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { pipeline } from "node:stream";

/** @param {string} folder */
function certificate(folder) {
  const words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=127.0.0.1 -keyout tls.key -out tls.pem";
  execFileSync("openssl", words.split(" "), { cwd: folder, stdio: "ignore" });
  return { key: readFileSync(`${folder}/tls.key`), cert: readFileSync(`${folder}/tls.pem`) };
}

export class Proxy {
  /**
   * Sees each request first. If it gives anything truthy, the hub does not get the request.
   * @type {((request: http.IncomingMessage, response: http.ServerResponse) => unknown) | null}
   */
  intercept = null;
  url = "";
  #hub = "";
  #server;

  /** @param {http.Server} server */
  constructor(server) {
    this.#server = server.on("request", (request, response) => this.intercept?.(request, response) || this.#forward(request, response));
  }

  /** @param {string | null} folder Where its certificate goes, if it is to speak HTTPS. */
  static async start(folder) {
    const server = folder ? https.createServer(certificate(folder)) : http.createServer();
    const proxy = new Proxy(server);
    await once(server.listen(0, "127.0.0.1"), "listening");
    proxy.url = `${folder ? "https" : "http"}://127.0.0.1:${server.address().port}`;
    return proxy;
  }

  /** @param {string} hub */
  forwardTo(hub) {
    this.#hub = hub;
  }

  /** @param {http.IncomingMessage} request @param {http.ServerResponse} response */
  #forward(request, response) {
    const onward = http.request(this.#hub + request.url, { method: request.method, headers: request.headers, agent: false }, (answer) => {
      // The browser gives up its requests when it leaves a page.
      if (response.destroyed) answer.destroy();
      else pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.headers), () => {});
    });
    request.pipe(onward).on("error", () => response.destroy());
  }

  [Symbol.dispose]() {
    this.#server.close();
    this.#server.closeAllConnections();
  }
}
