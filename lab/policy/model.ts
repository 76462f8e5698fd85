import type { KubeObject } from "../cluster/objects.js";
import type { Place } from "../manifests/limits.js";
import type { Match } from "./match.js";
import type { Schema } from "./schema.js";

export const ENFORCEMENTS = ["deny", "warn", "dryrun"] as const;
export type Enforcement = (typeof ENFORCEMENTS)[number];

export type Stage = "check" | "admission" | "audit";

/** Rego as OPA gets it. Line 1 of `text` is line `line` of `file`. */
export interface RegoModule extends Place {
  text: string;
}

/** Where a policy looks for the object: Gatekeeper's `input.review`, OPA's `input.request`, or `input` itself. */
export interface InputShape {
  review: boolean;
  request: boolean;
  object: boolean;
}

/** Code that finds violations: a Rego package or a ConstraintTemplate. */
export interface Policy extends Place {
  name: string;
  /** The kind of its Constraints. */
  kind: string;
  title?: string;
  description?: string;
  /** The package that holds `rules`, without `data.`. */
  package: string;
  /** Such as `violation`, `deny` or `warn_latest`. */
  rules: string[];
  /** Whether conftest's `exception` rule can switch rules off. */
  hasExceptions: boolean;
  /** Its own Rego as the user wrote it. */
  source: string;
  /** The modules of its package, then those that they use. */
  modules: RegoModule[];
  input: InputShape;
  parameters?: Schema;
  /** The kinds that it reads from `data.inventory`; `*` when that cannot be told. */
  inventoryKinds: string[];
  /** The ConstraintTemplate that it was read from. */
  template?: KubeObject;
  skipTemplate?: boolean;
}

/** A policy put to work: on which objects, with which parameters, and to what effect. */
export interface Constraint extends Place {
  name: string;
  policy: Policy;
  match: Match;
  parameters: Record<string, unknown>;
  /** A stage is absent when `scopedEnforcementActions` leaves it out. */
  enforcement: Partial<Record<Stage, Enforcement>>;
  /** The Constraint as written, or as METADATA implies it. */
  object: KubeObject;
  /** Why `policy generate` writes no Constraint for it. */
  notGenerated?: "skipConstraint" | "parameters";
}

/** Everything in a policy folder. */
export interface PolicySet {
  policies: Policy[];
  constraints: Constraint[];
  modules: RegoModule[];
  /** The documents of `data.yaml` and `data.json` files. */
  data: Record<string, unknown>;
  /** What the user should know but that stops nothing. */
  notices: string[];
}

export interface Finding {
  policy: string;
  enforcement: Enforcement;
  message: string;
}

export interface Violation extends Finding {
  apiVersion: string;
  kind: string;
  namespace?: string;
  name: string;
}

export function isWarningRule(rule: string): boolean {
  return rule.startsWith("warn");
}
