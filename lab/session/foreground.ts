import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import type { Lab } from "./lab.js";

// Whatever is still running after this is ended by the reaper.
const CLOSE_LIMIT_MS = 1500;

/** Keeps a lab until Ctrl-C or a termination signal, and closes it. Throws the cause if it dies first. */
export async function runUntilInterrupted(lab: Lab): Promise<void> {
  const listening = new AbortController();
  const { signal } = listening;
  const interrupted = ["SIGINT", "SIGTERM", "SIGHUP"].map((name) => once(process, name, { signal }));
  if (!lab.signal.aborted) await Promise.race([once(lab.signal, "abort"), ...interrupted]);
  const cause: unknown = lab.signal.reason;
  await Promise.race([lab.close(), delay(CLOSE_LIMIT_MS, undefined, { ref: false })]).finally(() =>
    listening.abort(),
  );
  if (cause) throw cause;
}
