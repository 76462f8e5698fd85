import type { HookSpec } from "../authoring/hook-spec.js";

const DEFAULT_TIMEOUT_SECONDS = 10;
// The apiserver's own clock started earlier, and our message has to reach it before that runs out.
const MARGIN_MS = 250;

/** How long the apiserver waits for this hook. */
export function timeoutSecondsOf(hook: Pick<HookSpec, "timeoutSeconds">): number {
  return hook.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS;
}

/** When to give up on a call and say why, so that the user gets more than "context deadline exceeded". */
export function millisecondsToAnswer(hook: HookSpec): number {
  return timeoutSecondsOf(hook) * 1000 - MARGIN_MS;
}
