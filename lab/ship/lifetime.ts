import { scrub } from "../calls/secrets.js";
import { describeError } from "../system/errors.js";
import { log } from "./json-log.js";
import type { ProductionServer } from "./production-server.js";

/** Ties the process to the server: it ends after a drain, which a signal or an uncaught exception begins. */
export function runUntilStopped(server: ProductionServer, drainDelayMs: number): void {
  let stopping = false;
  const stop = async (delayMs: number, status: number): Promise<void> => {
    if (stopping) return;
    stopping = true;
    await server.drain(delayMs);
    // A handler's own timers and connections would keep the process alive.
    process.stdout.write("", () => process.exit(status));
  };
  process.on("SIGTERM", () => stop(drainDelayMs, 0));
  // Only once: a second Ctrl-C ends the process at once.
  process.once("SIGINT", () => stop(0, 0));
  // One forgotten `await` should not take down a webhook that the cluster depends on.
  process.on("unhandledRejection", (reason) => logStray("unhandled-rejection", reason));
  process.on("uncaughtException", (error) => {
    logStray("uncaught-exception", error);
    void stop(0, 1);
  });
}

function logStray(event: string, error: unknown): void {
  const stack = error instanceof Error ? error.stack : undefined;
  log("error", event, { message: scrub(describeError(error).message), stack: stack && scrub(stack) });
}
