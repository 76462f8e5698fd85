import { setTimeout as delay } from "node:timers/promises";

export interface PollOptions {
  timeoutMs: number;
  intervalMs?: number;
  signal?: AbortSignal;
  /** The error to throw when time runs out. */
  onTimeout(): Error;
}

/** Repeats `attempt` until it gives something other than `undefined` or `false`. */
export async function poll<T>(
  attempt: () => Promise<T | undefined | false> | T | undefined | false,
  { timeoutMs, intervalMs = 5, signal, onTimeout }: PollOptions,
): Promise<T> {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    signal?.throwIfAborted();
    const result = await attempt();
    if (result !== undefined && result !== false) return result;
    if (performance.now() > deadline) throw onTimeout();
    await delay(intervalMs);
  }
}
