import { LabError } from "../system/errors.js";
import { poll } from "../system/poll.js";
import type { ClusterClient } from "./client.js";

// Generous: on a loaded laptop, the first start also reads a large binary from disk.
export const START_LIMIT_MS = 90_000;

/** Waits until GET `path` succeeds, through refused connections and errors. */
export async function awaitPath(
  cluster: ClusterClient,
  path: string,
  intervalMs: number,
  signal?: AbortSignal,
): Promise<void> {
  let lastAnswer = "";
  await poll(
    async () => {
      const response = await cluster.request("GET", path, { signal }).catch((error: Error) => error);
      lastAnswer = response.message;
      return "ok" in response && response.ok;
    },
    {
      timeoutMs: START_LIMIT_MS,
      intervalMs,
      signal,
      onTimeout: () =>
        new LabError(
          `The apiserver was not ready within ${START_LIMIT_MS / 1000} s. Its last answer to ${path}: ${lastAnswer}`,
          "Check that the machine has CPU and memory to spare, and start again.",
        ),
    },
  );
}

/**
 * Waits for the built-in roles and priority classes, which come about a second after the apiserver
 * first answers. Only users other than the admin, and hooks that could block those objects, need them.
 */
export function awaitBootstrap(cluster: ClusterClient, signal?: AbortSignal): Promise<void> {
  return awaitPath(cluster, "/readyz", 25, signal);
}
