import { once } from "node:events";
import type { Server as HttpsServer } from "node:https";
import { type AddressInfo, createServer, type Server, type Socket } from "node:net";
import { errorCode, LabError } from "../system/errors.js";

const DEFAULT_PORT = 8443;

/** The lab's TCP port. It stands in front of the HTTPS server so that faults can act below TLS. */
export class Listener {
  port = 0;
  readonly #sockets = new Set<Socket>();
  readonly #server: Server = createServer({ noDelay: true }, (socket) => this.#accept(socket));

  constructor(
    readonly https: HttpsServer,
    readonly address: string,
  ) {}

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

  close(): void {
    this.#server.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  #accept(socket: Socket): void {
    this.#sockets.add(socket);
    socket.on("close", () => this.#sockets.delete(socket)).on("error", () => socket.destroy());
    this.https.emit("connection", socket);
  }
}
