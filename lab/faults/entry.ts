import type { HookKind } from "../authoring/hook-spec.js";

export type Layer = "review" | "http" | "network" | "tls" | "patch" | "configuration";
export type FailurePolicy = "Fail" | "Ignore";

/** `--for` applies to every fault, and `--seed` goes with `--rate`. */
export type FaultOption = "hook" | "once" | "rate" | "delay";

/** What becomes of a request that an admission webhook with the fault should have judged. */
export type Outcome = "refused" | "unchecked" | "slow" | "unaffected";

export const OUTCOME_TEXT: Record<Outcome, string> = {
  refused: "requests are refused",
  unchecked: "requests are admitted unchecked",
  slow: "decisions are right, but late",
  unaffected: "decisions are as before",
};

/** One row of the fault table. Texts may hold `code` in backticks. */
export interface FaultEntry {
  layer: Layer;
  /** What is injected, in a few words. */
  summary: string;
  /** The kinds of hook that it can be injected into. */
  kinds: readonly HookKind[];
  options: readonly FaultOption[];
  /** The telling part of the apiserver's error, with `…` for what varies. Absent when there is no error. */
  signature?: string;
  /** How it comes about outside the lab. */
  cause: string;
  /** How to tell it from faults with the same text, or else how to confirm it. */
  tell: string;
  fix: string;
  outcomes: Record<FailurePolicy, Outcome>;
  /** The apiserver does not check this in an `admission.k8s.io/v1beta1` review. */
  toleratedByV1beta1?: true;
}

export const ADMISSION: readonly HookKind[] = ["validating", "mutating"];
export const EVERY_KIND: readonly HookKind[] = [...ADMISSION, "authenticating", "authorizing", "converting"];

/** For faults that act once a review has been read, when its hook is known and calls can be counted. */
export const PER_CALL: readonly FaultOption[] = ["hook", "once", "rate"];

/** The apiserver counts the call as failed, so the failure policy decides. */
export const FAILED_CALL: FaultEntry["outcomes"] = { Fail: "refused", Ignore: "unchecked" };
export const ALWAYS_REFUSED: FaultEntry["outcomes"] = { Fail: "refused", Ignore: "refused" };
