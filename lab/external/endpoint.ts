import { once } from "node:events";
import * as http from "node:http";
import * as https from "node:https";
import { connect, type LookupFunction } from "node:net";
import { buffer } from "node:stream/consumers";
import { connect as connectSecurely } from "node:tls";
import { timeoutSecondsOf } from "../runner/deadline.js";
import type { Call, Reply } from "../server/backend.js";
import { errorCode } from "../system/errors.js";

/** The headers that change what the apiserver does with a reply. */
const PASSED_HEADERS = ["content-type", "content-encoding", "location", "retry-after"];

/** `localhost` without a look-up. A program may listen on either loopback address. */
const bothLoopbacks: LookupFunction = (_name, _options, found) =>
  found(null, [
    { address: "127.0.0.1", family: 4 },
    { address: "::1", family: 6 },
  ]);

/** Another program's webhook server. */
export class Endpoint {
  readonly #agent: http.Agent;
  readonly #options: { lookup?: LookupFunction; autoSelectFamily: true; rejectUnauthorized: boolean };

  constructor(readonly url: URL) {
    this.#options = {
      lookup: url.hostname === "localhost" ? bothLoopbacks : undefined,
      autoSelectFamily: true,
      // A program on this machine may bring any certificate. Reviews hold secrets, so another host must be proven.
      rejectUnauthorized: !/^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname),
    };
    this.#agent = new (this.#isSecure ? https : http).Agent({ ...this.#options, keepAlive: true });
  }

  /** Sends the review's bytes, and returns the reply's. Throws when no whole reply comes. */
  async forward(call: Call, path: string): Promise<Reply> {
    const timeout = `?timeout=${timeoutSecondsOf(call.hook)}s`;
    const request = (this.#isSecure ? https : http).request(this.url, {
      method: "POST",
      path: this.url.pathname.replace(/\/$/, "") + path + timeout,
      agent: this.#agent,
      signal: call.signal,
      headers: { "content-type": "application/json", accept: "application/json, */*" },
    });
    let response: http.IncomingMessage;
    try {
      [response] = await once(request.on("error", () => {}).end(call.body), "response");
    } catch (error) {
      // The server closed an idle connection just as it was taken.
      if (request.reusedSocket && ["ECONNRESET", "EPIPE"].includes(errorCode(error) ?? "")) {
        return this.forward(call, path);
      }
      throw error;
    }
    const headers = PASSED_HEADERS.flatMap((name) =>
      response.headers[name] ? [[name, response.headers[name]]] : [],
    );
    return {
      status: response.statusCode ?? 0,
      body: await buffer(response),
      headers: Object.fromEntries(headers),
    };
  }

  /** Whether a connection is accepted. With TLS it shakes hands, since Go logs each client that does not. */
  probe(): Promise<"open" | "closed" | "not-tls"> {
    const host = this.url.hostname.replace(/^\[|\]$/g, "");
    const address = { ...this.#options, host, port: Number(this.url.port || (this.#isSecure ? 443 : 80)) };
    return new Promise((resolve) => {
      const socket = connect(address).once("error", () => resolve("closed"));
      socket.setTimeout(1000, () => socket.destroy(new Error("silent")));
      socket.once("connect", () => {
        const stream = this.#isSecure ? connectSecurely({ ...address, socket }) : socket;
        const opened = (): void => {
          stream.end().resume();
          resolve("open");
        };
        stream.on("error", (error) => resolve(isNotTls(error) ? "not-tls" : "open"));
        if (this.#isSecure) stream.once("secureConnect", opened);
        else opened();
      });
    });
  }

  close(): void {
    this.#agent.destroy();
  }

  get #isSecure(): boolean {
    return this.url.protocol === "https:";
  }
}

export function isNotTls(error: unknown): boolean {
  return /wrong version number|packet length too long/.test(String(error));
}

/** Node leaves the message empty when every address of a host fails. */
export function describeConnectionError(error: unknown): string {
  return (error as Error).message || (errorCode(error) ?? "no connection");
}
