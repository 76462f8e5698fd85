import type { Server } from "node:https";
import { type Socket, Server as TcpServer } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import { TLSSocket } from "node:tls";
import { LONGEST_CALL_SECONDS } from "./conventions.js";

// A request may be on its way on a connection that looks idle, and the apiserver never retries one.
const QUIET_MS = 250;

/** Lets a server stop without losing a call. Make it before the server listens. */
export class Drain {
  /** Once set, readiness fails and each reply must ask its caller to hang up. */
  started = false;
  readonly #server: Server;
  readonly #sockets = new Set<Socket>();

  constructor(server: Server) {
    this.#server = server;
    const track = (socket: Socket): void => {
      this.#sockets.add(socket);
      socket.once("close", () => this.#sockets.delete(socket));
    };
    server.on("connection", track).on("secureConnection", track);
  }

  /** Goes on accepting for `delayMs`, then finishes what it has. Returns how many connections it had to cut. */
  async run(delayMs: number): Promise<number> {
    this.started = true;
    await delay(delayMs);
    // The HTTP server's own `close` would also drop idle connections at once.
    TcpServer.prototype.close.call(this.#server);
    const deadline = performance.now() + LONGEST_CALL_SECONDS * 1000;
    while (this.#sockets.size > 0 && performance.now() < deadline) {
      await delay(QUIET_MS);
      this.#dropSilentConnections();
    }
    const cut = [...this.#sockets].filter((socket) => socket instanceof TLSSocket).length;
    for (const socket of this.#sockets) socket.destroy();
    return cut;
  }

  #dropSilentConnections(): void {
    this.#server.closeIdleConnections();
    // Node does not count as idle a TCP probe's, or the spare that Go dials and then does not need.
    for (const socket of this.#sockets) if (socket.bytesRead === 0) socket.destroy();
  }
}
