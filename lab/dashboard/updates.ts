import { setTimeout as delay } from "node:timers/promises";
import { deferred } from "../system/deferred.js";
import type { Site } from "./dashboard.js";
import type { Update } from "./protocol.js";

// Gathers a burst into one update, and keeps the browser's work out of the moments after a save.
const GATHER_MS = 80;

/**
 * Waits for news after `cursor`. A tab asks again only when it has dealt with the last answer, so nothing
 * queues for a slow one: it gets what the history holds by then.
 */
export async function nextUpdate(
  { lab, history }: Site,
  cursor: number,
  signal: AbortSignal,
): Promise<Update> {
  if (cursor >= 0) {
    const news = deferred<unknown>();
    const unsubscribe = lab.events.subscribe(news.resolve);
    signal.addEventListener("abort", news.resolve);
    if (history.cursor <= cursor) await news.promise;
    unsubscribe();
    await delay(GATHER_MS, undefined, { signal });
  }
  const hooks = lab.workspace.hooks.map(({ name, kind, path }) => ({ name, kind, path }));
  return { ...history.since(cursor), hooks };
}
