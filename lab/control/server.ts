import { once } from "node:events";
import { rmSync, symlinkSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { parseExactly, stringifyExactly } from "../authoring/large-integers.js";
import { deferred } from "../system/deferred.js";
import { describeError, errorCode, LabError } from "../system/errors.js";
import { createScratchDirectory } from "../system/scratch-directory.js";
import { dialLab } from "./client.js";
import { type ControlMessage, type ControlRequest, type Method, SOCKET_LINK } from "./protocol.js";

export interface ControlServer {
  /** Requests wait until this is called. */
  serve(methods: Record<string, Method>): void;
  close(): void;
}

/** Opens the lab's private socket, which is also the lock that keeps a second lab out of the folder. */
export async function openControlServer(stateDirectory: string): Promise<ControlServer> {
  const { promise: methods, resolve: serve } = deferred<Record<string, Method>>();
  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    sockets.add(socket.on("close", () => sockets.delete(socket)));
    createInterface({ input: socket })
      .on("error", () => socket.destroy())
      .once("line", async (line) => answerRequest(socket, line, await methods));
  });
  const scratch = createScratchDirectory();
  const socketPath = join(scratch.path, "control.sock");
  const release = (): void => {
    server.close();
    for (const socket of sockets) socket.destroy();
    scratch.remove();
  };
  try {
    await once(server.listen(socketPath), "listening");
    await claimFolder(stateDirectory, socketPath);
  } catch (error) {
    release();
    throw error;
  }
  return {
    serve,
    close() {
      rmSync(join(stateDirectory, SOCKET_LINK), { force: true });
      release();
    },
  };
}

async function claimFolder(stateDirectory: string, socketPath: string): Promise<void> {
  const link = join(stateDirectory, SOCKET_LINK);
  try {
    symlinkSync(socketPath, link);
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
    if ((await dialLab(stateDirectory))?.destroy()) {
      throw new LabError(
        `A lab is already running in ${dirname(stateDirectory)}.`,
        "Stop it with Ctrl-C, or start this one in another folder.",
      );
    }
    rmSync(link, { force: true });
    await claimFolder(stateDirectory, socketPath);
  }
}

async function answerRequest(socket: Socket, line: string, methods: Record<string, Method>): Promise<void> {
  const send = (message: ControlMessage): void => void socket.write(`${stringifyExactly(message)}\n`);
  const hangUp = new AbortController();
  socket.on("close", () => hangUp.abort());
  try {
    const { method, params } = parseExactly(line) as ControlRequest;
    const run = Object.hasOwn(methods, method) ? methods[method] : undefined;
    if (!run)
      throw new LabError(
        `The running lab does not know "${method}".`,
        "Restart it with this version of hooklab.",
      );
    send({
      result: await run(params as never, {
        signal: hangUp.signal,
        progress: (progress) => send({ progress }),
      }),
    });
  } catch (error) {
    send({ error: describeError(error) });
  }
  socket.end();
}
