import type { Manifest } from "../cluster/objects.js";
import type { FaultRequest } from "../faults/request.js";
import type { FailurePolicy, Outcome } from "../faults/table.js";

/** Steady requests, a fault, what is expected of it, and the recovery. */
export interface Scenario {
  name: string;
  description?: string;
  fault: Omit<FaultRequest, "once" | "forMs">;
  /** In place of the hooks' own, for the length of the drill. */
  failurePolicy?: FailurePolicy;
  /** In place of the hooks' own, while the fault lasts. */
  timeoutSeconds?: number;
  /** How long the fault lasts at least. */
  durationMs?: number;
  requestsPerSecond?: number;
  /** In place of the lab's examples. */
  requests?: Manifest[];
  /** Without it, the drill expects what the fault table says. */
  expect?: Expectations;
}

/** The counts are upper bounds. */
export interface Expectations {
  outcome?: Outcome;
  /** Part of the apiserver's text for every refusal. */
  message?: string;
  refused?: number;
  wronglyAdmitted?: number;
  recoverWithinMs?: number;
}
