import { setTimeout as delay } from "node:timers/promises";
import { scrubValue } from "../../calls/secrets.js";
import type { Lab } from "../../session/lab.js";
import { describeError } from "../../system/errors.js";
import type { OpaOptions } from "../engine/workspace.js";
import type { AuditEvent } from "../events.js";
import type { Violation } from "../model.js";
import { loadPolicies } from "../sources/load.js";
import { auditCluster } from "./audit.js";

export interface LabPolicies extends Pick<OpaOptions, "allowNetwork"> {
  directory: string;
  /** What the last audit found. */
  violations?: Violation[];
}

// An event goes to every listener each time, so it carries all counts but only a sample of messages.
const VIOLATIONS_PER_POLICY = 50;
// About 10 MiB as JSON.
const KEPT_VIOLATIONS = 50_000;

/** Audits a running lab's cluster against the policies as they are saved now, and emits the result. */
export async function auditLab(lab: Lab, policies: LabPolicies): Promise<AuditEvent> {
  const { directory, allowNetwork } = policies;
  const audit = await auditCluster(loadPolicies(directory), lab.cluster, {
    allowNetwork,
    signal: lab.signal,
  });
  const violations = audit.violations.filter(
    ({ policy }, at) => audit.violations[at - VIOLATIONS_PER_POLICY]?.policy !== policy,
  );
  const event = scrubValue({ ...audit, violations, errors: audit.errors.slice(0, VIOLATIONS_PER_POLICY) });
  policies.violations = scrubValue(audit.violations.slice(0, KEPT_VIOLATIONS));
  lab.events.emit(event);
  return event;
}

/** Audits now, and again `everyMs` after each audit ends, until the lab closes. */
export function auditRepeatedly(lab: Lab, policies: LabPolicies, everyMs: number): void {
  const { signal } = lab;
  const loop = async (): Promise<void> => {
    while (!signal.aborted) {
      await auditLab(lab, policies).catch((error) => {
        if (!signal.aborted) lab.events.emit({ event: "error", during: "lab", ...describeError(error) });
      });
      await delay(everyMs, undefined, { signal }).catch(() => undefined);
    }
  };
  const running = loop();
  lab.onClose(() => running);
}
