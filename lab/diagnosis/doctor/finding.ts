import type { HookKind } from "../../authoring/hook-spec.js";

export interface Finding {
  webhook: string;
  kind: HookKind;
  /** The webhook configuration or CustomResourceDefinition that registers it. */
  configuration?: string;
  /** `error` is broken now. `warning` is a risk, or a failure that the apiserver may not share. */
  severity: "error" | "warning";
  /** A fault's name where one fits. */
  cause: string;
  evidence: string;
  /** Where the evidence was gathered. */
  from: Vantage;
  /** In words, then on a line of its own any command to paste. */
  fix: string;
}

export type Vantage = "this machine" | "the apiserver" | "the configuration";

export interface Probe {
  from: Vantage;
  result: "passed" | "failed" | "skipped";
  detail: string;
}

/** What was tried on one webhook. */
export interface Examination extends Pick<Finding, "webhook" | "kind" | "configuration"> {
  address: string;
  probes: Probe[];
}

/** It holds no secret. */
export interface DoctorReport {
  /** Errors first. */
  findings: Finding[];
  webhooks: Examination[];
  /** What could not be examined, and advice on what is no fault here. */
  notes: string[];
}

/** A finding, before it is put down to a webhook. */
export interface Symptom extends Pick<Finding, "cause" | "evidence"> {
  /** The cause's usual fix, unless given. */
  fix?: string;
  command?: string;
  isRisk?: boolean;
  /**
   * Why the apiserver may fare better than the probe did: it calls from another `place`, is another
   * `client`, or would never send the made-up `sample`.
   */
  doubt?: "place" | "client" | "sample";
}
