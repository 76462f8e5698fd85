import type { Command } from "commander";
import type { BackendFactory } from "../../lab/server/backend.js";
import { port } from "./options.js";

export interface BackendOptions {
  inspect?: number | true;
}

const DEFAULT_INSPECT_PORT = 9229;

/** Adds the options that choose the code that decides. The command declares `[paths...]` itself. */
export function addBackendOptions(command: Command): Command {
  return command.option(
    "--inspect [port]",
    `let a debugger attach on loopback (default port: ${DEFAULT_INSPECT_PORT})`,
    port,
  );
}

/** The backends that the paths and options name. With none named, it is the webhook in this folder. */
export async function backendsFrom(paths: string[], options: BackendOptions): Promise<BackendFactory[]> {
  const { moduleBackend } = await import("../../lab/runner/module-backend.js");
  const inspect = options.inspect === true ? DEFAULT_INSPECT_PORT : options.inspect;
  return [moduleBackend(paths.length > 0 ? paths : ["."], { inspect })];
}
