import type { KubeObject, Manifest } from "../../cluster/objects.js";
import { errorAt, type Place } from "../../manifests/limits.js";
import { MATCH_SCHEMA, type Match } from "../match.js";
import { type Constraint, ENFORCEMENTS, type Enforcement, type Policy, type Stage } from "../model.js";
import { fields, findMismatch, listOf, onlyFields, type Schema, TEXT, withDefaults } from "../schema.js";

export const CONSTRAINT_GROUP = "constraints.gatekeeper.sh";

interface ConstraintSpec {
  match?: Match;
  parameters?: Record<string, unknown>;
  enforcementAction?: Enforcement | "scoped";
  scopedEnforcementActions?: { action: Enforcement; enforcementPoints: { name: string }[] }[];
}

const SPEC_SCHEMA: Schema = onlyFields({
  match: MATCH_SCHEMA,
  parameters: { type: "object" },
  enforcementAction: { enum: [...ENFORCEMENTS, "scoped"] },
  scopedEnforcementActions: listOf(
    fields(
      { action: { enum: ENFORCEMENTS }, enforcementPoints: listOf(fields({ name: TEXT }, "name")) },
      "action",
      "enforcementPoints",
    ),
  ),
});

const ENFORCEMENT_POINTS: Record<Stage, string> = {
  check: "gator.gatekeeper.sh",
  admission: "validation.gatekeeper.sh",
  audit: "audit.gatekeeper.sh",
};

/** Throws unless a value fits its schema. */
export function expectShape(value: unknown, schema: Schema | undefined, path: string, place: Place): void {
  const mismatch = findMismatch(value, schema, path);
  if (mismatch) throw errorAt(place, mismatch, "Correct that field.");
}

export function readConstraint({ file, line, object }: Manifest, policy: Policy): Constraint {
  const place = { file, line };
  expectShape(object.metadata ?? {}, fields({}, "name"), "metadata", place);
  expectShape(object.spec, SPEC_SCHEMA, "spec", place);
  const constraint = bind(object, policy, place);
  if (specOf(object).parameters)
    expectShape(constraint.parameters, policy.parameters, "spec.parameters", place);
  return constraint;
}

/** The constraint for an object that is known to be well formed. */
export function bind(object: KubeObject, policy: Policy, place: Place): Constraint {
  const spec = specOf(object);
  return {
    ...place,
    name: object.metadata?.name ?? policy.name,
    policy,
    match: spec.match ?? {},
    // Gatekeeper fills in defaults as the apiserver does: only inside a `parameters` that is there.
    parameters: (withDefaults(spec.parameters, policy.parameters) ?? {}) as Record<string, unknown>,
    enforcement: enforcementByStage(spec, place),
    object,
  };
}

export function specOf(constraint: KubeObject): ConstraintSpec {
  return (constraint.spec ?? {}) as ConstraintSpec;
}

function enforcementByStage(spec: ConstraintSpec, place: Place): Constraint["enforcement"] {
  const { scopedEnforcementActions: scoped } = spec;
  const action = spec.enforcementAction ?? "deny";
  if (action !== "scoped") return { check: action, admission: action, audit: action };
  if (!scoped?.length) {
    throw errorAt(
      place,
      "`enforcementAction: scoped` has no `scopedEnforcementActions`",
      "Add them, or write `deny`.",
    );
  }
  const strictestAt = (point: string): Enforcement | undefined =>
    ENFORCEMENTS.find((level) =>
      scoped.some(
        (entry) =>
          entry.action === level &&
          entry.enforcementPoints.some(({ name }) => name === "*" || name === point),
      ),
    );
  return Object.fromEntries(
    Object.entries(ENFORCEMENT_POINTS).map(([stage, point]) => [stage, strictestAt(point)]),
  );
}
