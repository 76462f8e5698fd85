import type { FailurePolicy, Fault, FaultName, Outcome } from "../faults/table.js";

/**
 * How one request fared, against what the healthy lab said to it. `unchecked` was admitted, as it should
 * be, but past a hook that never decided. `wrongly-admitted` should have been denied.
 */
export type Fate = "right" | "refused" | "unchecked" | "wrongly-admitted";

/** `changing` overlaps the injection or the clearing, so no expectation is held against it. */
export type Phase = "before" | "changing" | "fault" | "after";

export interface RequestRecord {
  /** When it was sent, from the start of the drill. */
  atMs: number;
  ms: number;
  /** The example's name. */
  request: string;
  phase: Phase;
  fate: Fate;
  /** The apiserver's words, where the fate is not `right`. */
  message?: string;
}

export interface TimelineEntry {
  atMs: number;
  step:
    | "started"
    | "injected"
    | "first-refused"
    | "first-unchecked"
    | "first-wrongly-admitted"
    | "cleared"
    | "recovered"
    | "finished";
  text: string;
}

export interface Check {
  expectation: string;
  passed: boolean;
  observed: string;
}

export interface Tally {
  sent: number;
  /** For another reason than the denial that a healthy lab gives. */
  refused: number;
  /** `null` when no request should have been denied, so that it could not be measured. */
  wronglyAdmitted: number | null;
  unchecked: number;
}

export interface DrillReport extends Tally {
  name: string;
  description?: string;
  fault: FaultName;
  /** Absent when the hooks kept their own, and those differ. */
  failurePolicy?: FailurePolicy;
  outcome: Outcome;
  /** From the start of clearing until the first of the right answers. `null` if they never came back. */
  recoveryMs: number | null;
  ms: number;
  timeline: TimelineEntry[];
  requests: RequestRecord[];
  checks: Check[];
  passed: boolean;
  notes: string[];
}

export interface MatrixCell extends Tally {
  fault: FaultName;
  failurePolicy: FailurePolicy;
  /** Why it was not run. It then has no outcome, and counts as passed. */
  skipped?: string;
  expected?: Outcome;
  outcome?: Outcome;
  /** The apiserver's words for a refusal. */
  message?: string;
  recoveryMs: number | null;
  ms: number;
  checks: Check[];
  passed: boolean;
}

export interface MatrixReport {
  cells: MatrixCell[];
  ms: number;
  /** The part of `ms` spent on timeouts and delays that the faults ask for. */
  deliberateMs: number;
  passed: boolean;
  notes: string[];
}

export interface MysteryStart {
  seed: number;
  /** Of the lab's listener, for openssl and curl. */
  url: string;
  /** The folder of the lab's examples, if it has one. */
  example?: string;
}

export interface MysteryAnswer {
  correct: boolean;
  /** Since the mystery began. */
  ms: number;
  guesses: number;
  seed: number;
  /** After a wrong guess, while the mystery stays open. */
  hint?: string;
  /** Once it is solved or given up. */
  fault?: Fault;
}
