import type { Lab } from "../session/lab.js";
import { LabError } from "../system/errors.js";
import type { LabPolicies } from "./audit/in-lab.js";
import type { AuditEvent } from "./events.js";
import type { Violation } from "./model.js";

export type PolicyMethods = {
  /** Audits once, and emits the result as an event too. */
  audit(params: Record<string, never>): Promise<AuditEvent>;
  /** All that the last audit found, of which its event holds only a sample. */
  violations(params: Record<string, never>): Promise<Violation[]>;
};

const served = new WeakMap<Lab, LabPolicies>();

/** Tells a lab which policies it audits: on request, and on a timer when `everyMs` is given. */
export async function startAudits(lab: Lab, policies: LabPolicies, everyMs?: number): Promise<void> {
  served.set(lab, policies);
  if (everyMs !== undefined) (await import("./audit/in-lab.js")).auditRepeatedly(lab, policies, everyMs);
}

export function policyMethods(lab: Lab): PolicyMethods {
  return {
    violations: async () => served.get(lab)?.violations ?? [],
    async audit() {
      const policies = served.get(lab);
      if (!policies)
        throw new LabError("This lab serves no policies.", "Start it with: hooklab dev --policy DIR");
      return (await import("./audit/in-lab.js")).auditLab(lab, policies);
    },
  };
}
