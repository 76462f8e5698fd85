import { once } from "node:events";
import type { ServerResponse } from "node:http";
import type { Server as HttpsServer } from "node:https";
import type { Socket } from "node:net";
import { setImmediate } from "node:timers/promises";

interface Connection {
  tcp: Socket;
  /** Set once the handshake is done. */
  tls?: Socket;
  /** The latest one. */
  response?: ServerResponse;
}

// The apiserver answers a goodbye at once. This bounds the wait for a client that does not.
const GOODBYE_LIMIT_MS = 500;

/** The listener's open connections, each with the TLS session on top of it. */
export class Connections {
  readonly #byPeer = new Map<string, Connection>();
  readonly #bySession = new WeakMap<Socket, Connection>();

  constructor(https: HttpsServer) {
    https.prependListener("secureConnection", (tls: Socket) => {
      const connection = this.#byPeer.get(peerOf(tls));
      if (connection) this.#bySession.set(tls, Object.assign(connection, { tls }));
    });
    https.prependListener("request", (request, response) => {
      const connection = this.#bySession.get(request.socket);
      if (connection) connection.response = response;
    });
  }

  add(tcp: Socket): void {
    const peer = peerOf(tcp);
    this.#byPeer.set(peer, { tcp });
    tcp.on("error", () => tcp.destroy());
    tcp.on("close", () => this.#byPeer.get(peer)?.tcp === tcp && this.#byPeer.delete(peer));
  }

  /** Resolves once no present connection can carry a new request. Calls under way still get their reply. */
  async retire(): Promise<void> {
    await Promise.all([...this.#byPeer.values()].map(retire));
  }

  /** Sends a TCP reset on the connection that a request came in on. */
  async reset(session: Socket): Promise<void> {
    const tcp = this.#byPeer.get(peerOf(session))?.tcp;
    // Node may still be reading the request. It would free a TLS session that ends now, go on using it, and crash.
    await setImmediate();
    // The system refuses to reset a connection that is already saying goodbye.
    if (session.writableEnded) tcp?.destroy();
    else tcp?.resetAndDestroy();
  }

  destroy(): void {
    for (const { tcp } of this.#byPeer.values()) tcp.destroy();
  }
}

async function retire({ tcp, tls, response }: Connection): Promise<void> {
  if (!tls || tls.destroyed) return void tcp.destroy();
  if (response && !response.headersSent) return void response.setHeader("connection", "close");
  // Only when the client hangs up in turn has it surely taken the connection out of its pool.
  await once(tls.end(), "close", { signal: AbortSignal.timeout(GOODBYE_LIMIT_MS) }).catch(() =>
    tcp.destroy(),
  );
}

function peerOf({ remoteAddress, remotePort }: Socket): string {
  return `${remoteAddress} ${remotePort}`;
}
