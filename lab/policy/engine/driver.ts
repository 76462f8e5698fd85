import { stringifyExactly } from "../../authoring/large-integers.js";
import { type Match, needsNamespaceLabels } from "../match.js";
import {
  type Constraint,
  type Enforcement,
  isWarningRule,
  type Policy,
  type RegoModule,
  type Stage,
} from "../model.js";
import { codeWithStrings } from "../sources/usage.js";

/** Constraints with one match and one `input`. They run together, so a shared lib's rules run once. */
export interface Group {
  match: Match;
  reads: Record<"review" | "object" | "file" | "namespaceObject", boolean>;
  inventoryKinds: string[];
  /** The `with` clauses that its rules run under. */
  scope: string;
  checks: { constraint: Constraint; rule: string; enforcement: Enforcement }[];
}

export function groupConstraints(constraints: readonly Constraint[], stage: Stage): Group[] {
  const groups = new Map<string, Group>();
  for (const constraint of constraints) {
    const { policy, match, enforcement: byStage } = constraint;
    const level = byStage[stage];
    if (!level) continue;
    const code = codeWithStrings(policy.modules);
    const reads = {
      review: policy.input.review || policy.input.request,
      object: policy.input.object,
      file: /data(?:\.|\[")conftest/.test(code),
      namespaceObject: code.includes("namespaceObject"),
    };
    const scope = `with input as ${inputOf(constraint)}${reads.file ? ' with data.conftest as {"file": item.file}' : ""}`;
    const { inventoryKinds } = policy;
    const key = JSON.stringify([match, reads, scope, inventoryKinds]);
    const group = groups.get(key) ?? { match, reads, inventoryKinds, scope, checks: [] };
    groups.set(key, group);
    for (const rule of policy.rules) {
      group.checks.push({
        constraint,
        rule,
        enforcement: level === "deny" && isWarningRule(rule) ? "warn" : level,
      });
    }
  }
  return [...groups.values()];
}

function inputOf({ policy, parameters }: Constraint): string {
  return inputExpression(policy, "item.review", "item.object", stringifyExactly(parameters));
}

/** Rego for the `input` that a policy expects, from expressions for the review, the object and the parameters. */
export function inputExpression(policy: Policy, review: string, object: string, parameters: string): string {
  const { input } = policy;
  const entries = [
    ...(input.review ? [`"review": ${review}`] : []),
    ...(input.request ? [`"request": ${review}`] : []),
    // A raw object, such as a StorageClass, may have `parameters` of its own.
    ...(policy.parameters || !input.object ? [`"parameters": ${parameters}`] : []),
  ];
  if (!input.object) return `{${entries.join(", ")}}`;
  return entries.length > 0 ? `object.union(${object}, {${entries.join(", ")}})` : object;
}

/** Rego for a list that holds the rule's value, unless it is undefined or conftest's `exception` names it. */
export function ruleExpression(policy: Policy, root: string, rule: string): string {
  const name = JSON.stringify(rule.replace(/^[a-z]+$|^(?:violation_)?(?:deny_)?(?:warn_)?/, ""));
  const guard = policy.hasExceptions ? `count([1 | ${root}.exception[_][_] == ${name}]) == 0; ` : "";
  return `[value | ${guard}value := ${root}.${rule}]`;
}

/** For each group, `[index of an item, the result of each check]`. */
export type DriverResult = [number, unknown[][]][][];

/**
 * The module that runs every group over a batch. `input.items` holds the objects, and `input.groups`
 * the indexes of those that each group matched. One request for each object would cost more than the rules.
 */
export function writeDriver(groups: readonly Group[]): RegoModule {
  const results = groups.map(({ checks, scope }, index) => {
    const rules = checks.map(({ constraint: { policy }, rule }) =>
      ruleExpression(policy, `data.${policy.package}`, rule),
    );
    return `\t[[at, found] | at := input.groups[${index}][_]; item := input.items[at]; found := [${rules.join(", ")}] ${scope}],`;
  });
  const text = [
    "package hooklab.driver",
    "import rego.v1",
    `results := [\n${results.join("\n")}\n]`,
    "with_inventory := found if {\n\tinventory := input.inventory\n\tfound := results with data.inventory as inventory\n}",
  ].join("\n");
  return { file: "(hooklab's query)", line: 1, text };
}

export function needsNamespaceObject({ match, reads }: Group): boolean {
  return reads.namespaceObject || needsNamespaceLabels(match);
}

/** Whether a group looks at objects other than the one under review. */
export function needsContext(group: Group): boolean {
  return group.inventoryKinds.length > 0 || needsNamespaceObject(group);
}
