import type { Backend, BackendContext, BackendFactory } from "../server/backend.js";

/** Starts them together, with one context or each with its own. If one fails, none is left running. */
export async function startBackends(
  factories: readonly BackendFactory[],
  context: BackendContext | ((index: number) => BackendContext),
): Promise<Backend[]> {
  const outcomes = await Promise.allSettled(
    factories.map((start, index) => start(typeof context === "function" ? context(index) : context)),
  );
  const backends = outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? [outcome.value] : []));
  const failure = outcomes.find((outcome) => outcome.status === "rejected");
  if (!failure) return backends;
  await closeBackends(backends);
  throw failure.reason;
}

export async function closeBackends(backends: readonly Backend[]): Promise<void> {
  await Promise.all(backends.map((backend) => backend.close()));
}
