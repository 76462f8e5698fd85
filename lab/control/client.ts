import { once } from "node:events";
import { existsSync, readdirSync, readlinkSync, statSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { parseExactly, stringifyExactly } from "../authoring/large-integers.js";
import { LabError } from "../system/errors.js";
import { shellWord } from "../system/shell.js";
import { findStateDirectory, STATE_FOLDER } from "../system/state-directory.js";
import type { ControlMethods } from "./methods.js";
import { type ControlMessage, SOCKET_LINK } from "./protocol.js";

export interface AskOptions {
  /** The lab's folder, or one below it. The default is the working directory. */
  directory?: string;
  onProgress?(update: never): void;
}

/** Calls a method of the running lab. */
export async function askLab<Name extends keyof ControlMethods>(
  method: Name,
  params: Parameters<ControlMethods[Name]> extends [] ? object : Parameters<ControlMethods[Name]>[0],
  { directory = process.cwd(), onProgress }: AskOptions = {},
): Promise<Awaited<ReturnType<ControlMethods[Name]>>> {
  const stateDirectory = findStateDirectory(directory, SOCKET_LINK);
  const socket = stateDirectory === undefined ? undefined : await dialLab(stateDirectory);
  if (!socket) throw noLab(directory);
  const stopped = new LabError("The lab stopped before it answered.", "See what `hooklab dev` printed last.");
  return new Promise<Awaited<ReturnType<ControlMethods[Name]>>>((resolve, reject) => {
    socket.on("close", () => reject(stopped)).write(`${stringifyExactly({ method, params })}\n`);
    createInterface({ input: socket })
      .on("error", () => reject(stopped))
      .on("line", (line) => {
        const message = parseExactly(line) as ControlMessage;
        if ("progress" in message) onProgress?.(message.progress as never);
        else if ("error" in message) reject(new LabError(message.error.message, message.error.fix));
        else resolve(message.result as never);
      });
  }).finally(() => socket.destroy());
}

/** Whether a command should go through the running lab: with no context, or with the one that it runs on. */
export async function isLabsContext(context?: string): Promise<boolean> {
  return context === undefined || context === (await askLab("status", {}).catch(() => undefined))?.context;
}

/** A connection to the lab that owns this state folder, if it is alive. */
export async function dialLab(stateDirectory: string): Promise<Socket | undefined> {
  try {
    const path = readlinkSync(join(stateDirectory, SOCKET_LINK));
    // A killed lab leaves its link, and the path that it names is then free for anyone to take.
    if (statSync(path).uid !== process.getuid?.()) return undefined;
    const socket = connect(path);
    await once(socket, "connect");
    return socket;
  } catch {
    return undefined;
  }
}

function noLab(directory: string): LabError {
  const below = readdirSync(directory).find((name) =>
    existsSync(join(directory, name, STATE_FOLDER, SOCKET_LINK)),
  );
  return new LabError(
    "No lab is running in this folder or above it.",
    below
      ? `One is running below: cd ${shellWord(below)}`
      : "Start one with `hooklab dev`, and run this command in the same folder.",
  );
}
