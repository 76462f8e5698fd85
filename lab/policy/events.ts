import type { Problem } from "../system/errors.js";
import type { Enforcement, Violation } from "./model.js";

/** An audit of existing objects finished. */
export interface AuditEvent {
  event: "audit";
  /** ISO 8601. */
  time: string;
  ms: number;
  /** How many objects were listed. */
  objects: number;
  /** How many violations there are, which may be more than `violations` holds. */
  total: number;
  /** Every policy that ran, by name, with its violations by namespace. */
  policies: PolicyTally[];
  /** By policy, namespace, kind and name. A running lab sends only the first few of each policy. */
  violations: Violation[];
  /** Kinds that could not be listed and objects that could not be decided. */
  errors: Problem[];
}

export interface PolicyTally {
  policy: string;
  enforcement: Enforcement;
  count: number;
  /** `namespace` is empty for objects that have none. */
  namespaces: { namespace: string; count: number }[];
}
