import { setFlagsFromString } from "node:v8";
import { deferred } from "../system/deferred.js";
import { within } from "../system/within.js";
import type { Lab } from "./lab.js";

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

// Whatever is still running after this is ended by the reaper.
const CLOSE_LIMIT_MS = 1500;

/**
 * Keeps a lab until Ctrl-C or a termination signal, and closes it. Throws the cause if the lab dies
 * first, or if `begin` fails.
 */
export async function runUntilInterrupted(lab: Lab, begin?: () => Promise<void>): Promise<void> {
  // Steady calls would otherwise grow V8's young generation by up to 128 MiB, for nothing that the lab needs.
  setFlagsFromString("--semi-space-growth-factor=1");
  const end = deferred();
  const stop = (): void => end.resolve();
  for (const signal of STOP_SIGNALS) process.on(signal, stop);
  process.on("uncaughtException", end.reject);
  lab.signal.addEventListener("abort", () => end.reject(lab.signal.reason));
  try {
    lab.signal.throwIfAborted();
    begin?.().catch(end.reject);
    await end.promise;
  } finally {
    const closed = lab.close().then(() => true);
    const isClosed = await within(CLOSE_LIMIT_MS, closed, false);
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
    process.off("uncaughtException", end.reject);
    // The step that hangs would keep this process alive.
    if (!isClosed) setImmediate(() => process.exit());
  }
}
