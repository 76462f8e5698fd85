import { setTimeout as delay } from "node:timers/promises";
import type { ClusterClient } from "../cluster/client.js";
import { now } from "../system/clock.js";
import { LabError } from "../system/errors.js";
import type { SavedMark } from "./edit.js";
import { type Probe, send, textOf } from "./probes.js";

const PATIENCE_MS = 120_000;
// Asking without pause would take a core from a slow loop. This adds at most 1% to what is measured.
export const PAUSE_PER_MS_WAITED = 0.01;

/** Asks the apiserver until its answer holds the mark. Returns the milliseconds since the save. */
export async function awaitDecision(
  cluster: ClusterClient,
  probe: Probe,
  { mark, savedAt }: SavedMark,
  signal?: AbortSignal,
): Promise<number> {
  for (;;) {
    const response = await send(cluster, probe);
    const waited = now() - savedAt;
    if (textOf(response).includes(mark)) return waited;
    signal?.throwIfAborted();
    if (waited > PATIENCE_MS) {
      throw new LabError(
        `A save did not change the decision in ${PATIENCE_MS / 1000} s. The apiserver says: ${response.message || "allowed"}`,
      );
    }
    if (waited * PAUSE_PER_MS_WAITED >= 1) await delay(waited * PAUSE_PER_MS_WAITED);
  }
}
