import { once } from "node:events";
import type { Server as HttpsServer } from "node:https";
import { type AddressInfo, createServer, type Server, type Socket } from "node:net";
import type { Credentials } from "../../pki/credentials.js";
import { errorCode, LabError } from "../system/errors.js";
import { poll } from "../system/poll.js";
import { Connections } from "./connections.js";

const DEFAULT_PORT = 8443;

// While it was closed, the port may have been lent to an outgoing connection.
const REOPEN_LIMIT_MS = 3000;

/**
 * The lab's TCP port. It stands in front of the HTTPS server so that faults can act below TLS. The
 * apiserver keeps connections alive, so each change resolves only once it has none from before.
 */
export class Listener {
  port = 0;
  readonly connections: Connections;
  readonly #server: Server = createServer({ noDelay: true }, (socket) => this.#accept(socket));
  #diversion?: (socket: Socket) => void;

  constructor(
    readonly https: HttpsServer,
    readonly address: string,
  ) {
    this.connections = new Connections(https);
  }

  /** With no port given it takes 8443, or a free one when that is taken. */
  async listen(port?: number): Promise<void> {
    try {
      await once(this.#server.listen(port ?? DEFAULT_PORT, this.address), "listening");
      this.port = (this.#server.address() as AddressInfo).port;
    } catch (error) {
      const isTaken = errorCode(error) === "EADDRINUSE";
      if (isTaken && port === undefined) return this.listen(0);
      throw new LabError(
        `Cannot listen on ${this.address} port ${port ?? DEFAULT_PORT}: ${isTaken ? "it is in use" : errorCode(error)}.`,
        "Choose another with --port, or pass --port 0 for a free one.",
      );
    }
  }

  /** Serves another certificate. */
  present({ cert, key }: Credentials): Promise<void> {
    this.https.setSecureContext({ cert, key, minVersion: "TLSv1.2" });
    return this.connections.retire();
  }

  /** Hands new connections to `diversion` instead of the HTTPS server, or with none to that again. */
  divert(diversion?: (socket: Socket) => void): Promise<void> {
    this.#diversion = diversion;
    return this.connections.retire();
  }

  /** Closes the port until `resume`. */
  suspend(): Promise<void> {
    this.#server.close();
    return this.connections.retire();
  }

  async resume(): Promise<void> {
    const reopen = (): Promise<boolean> =>
      once(this.#server.listen(this.port, this.address), "listening").then(Boolean, () => false);
    await poll(reopen, {
      timeoutMs: REOPEN_LIMIT_MS,
      intervalMs: 50,
      onTimeout: () =>
        new LabError(
          `Another program took port ${this.port} while the lab had closed it.`,
          "Stop that program and run `hooklab fault clear` again, or restart the lab.",
        ),
    });
  }

  close(): void {
    this.#server.close();
    this.connections.destroy();
  }

  #accept(socket: Socket): void {
    this.connections.add(socket);
    if (this.#diversion) this.#diversion(socket);
    else this.https.emit("connection", socket);
  }
}
