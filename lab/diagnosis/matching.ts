import type { V1LabelSelector, V1RuleWithOperations } from "@kubernetes/client-node";
import type { Operation } from "../authoring/hook-spec.js";
import { type ApiResource, apiVersionOf } from "../cluster/discovery.js";
import { matchesSelector } from "../policy/match.js";
import type { Webhook } from "../registration/configurations.js";
import { ruleCovers } from "../registration/rules.js";

export type Labels = Record<string, string>;

/** What a webhook's rules are held against. */
export interface Action {
  operation: Operation;
  resource: ApiResource;
  /** Empty for the resource itself. */
  subresource: string;
}

/** What kept a webhook from being called. */
export interface Exclusion {
  by:
    | "exempt"
    | "plugin-off"
    | "not-registered"
    | "rules"
    | "scope"
    | "namespaceSelector"
    | "objectSelector"
    | "matchConditions"
    | "not-reached";
  reason: string;
}

const EXEMPT_KINDS = /^(Validating|Mutating)(WebhookConfiguration|AdmissionPolicy(Binding)?)$/;

/** The apiserver never shows these to a webhook, so that a broken one can be removed. */
function isExempt({ group, kind }: ApiResource): boolean {
  return group === "admissionregistration.k8s.io" && EXEMPT_KINDS.test(kind);
}

export function isNamespaces({ group, resource }: ApiResource): boolean {
  return group === "" && resource === "namespaces";
}

export function spell({ resource, subresource }: Pick<Action, "resource" | "subresource">): string {
  return [resource.resource, resource.group && `.${resource.group}`, subresource && `/${subresource}`].join(
    "",
  );
}

/** Why no rule of the webhook matches, told for the rule that comes nearest. `undefined` if one does. */
export function checkRules(
  { rules = [], matchPolicy }: Webhook,
  action: Action,
  catalog: readonly ApiResource[],
): Exclusion | undefined {
  if (isExempt(action.resource)) {
    return { by: "exempt", reason: `the apiserver never sends a ${action.resource.kind} to any webhook` };
  }
  const equivalents = equivalentsOf(action, catalog);
  const forms = matchPolicy === "Exact" ? [action.resource] : [action.resource, ...equivalents];
  const misses = (resource: ApiResource): (Miss | undefined)[] =>
    rules.map((rule) => firstMiss(rule, { ...action, resource }));
  if (forms.flatMap(misses).includes(undefined)) return undefined;

  const other = equivalents.find((resource) => misses(resource).includes(undefined));
  if (other) {
    const versions = `${apiVersionOf(other)}, the request is in ${apiVersionOf(action.resource)}`;
    return { by: "rules", reason: `its rule is for ${versions}, and matchPolicy is Exact` };
  }
  const [nearest] = forms
    .flatMap(misses)
    .filter((miss) => miss !== undefined)
    .sort((a, b) => b.step - a.step);
  if (!nearest) return { by: "rules", reason: "it has no rules" };
  if (nearest.step > 0) return { by: nearest.by, reason: nearest.reason };
  const named = [...new Set(rules.flatMap(({ resources = [] }) => resources))].join(", ");
  return { by: "rules", reason: `no rule names ${spell(action)}; its rules are for ${named}` };
}

/** The requirements of a selector that these labels miss, in words. `undefined` if they meet all. */
export function checkSelector(selector: V1LabelSelector | undefined, labels: Labels): string | undefined {
  const unmet = requirementsOf(selector)
    .filter((requirement) => !matchesSelector({ matchExpressions: [requirement] }, labels))
    .map(({ key, operator, values = [] }) => {
      const has = Object.hasOwn(labels, key) ? `${key}=${labels[key]}` : `no label ${key}`;
      const needs = {
        In: values.length === 1 ? `${key}=${values[0]}` : `${key} in (${values.join(", ")})`,
        NotIn: `${key} not in (${values.join(", ")})`,
        Exists: "that label",
      }[operator];
      return `has ${has}, and the selector needs ${needs ?? "that label absent"}`;
    });
  return unmet.length > 0 ? unmet.join("; it ") : undefined;
}

export function requirementsOf(selector?: V1LabelSelector): NonNullable<V1LabelSelector["matchExpressions"]> {
  return [
    ...Object.entries(selector?.matchLabels ?? {}).map(([key, value]) => ({
      key,
      operator: "In",
      values: [value],
    })),
    ...(selector?.matchExpressions ?? []),
  ];
}

interface Miss extends Exclusion {
  /** How many of the rule's tests were passed first. */
  step: number;
}

function firstMiss(rule: V1RuleWithOperations, action: Action): Miss | undefined {
  const { operation, resource, subresource } = action;
  const allows = (names: string[] = [], name = ""): boolean => names.includes("*") || names.includes(name);
  const related = (rule.resources ?? []).filter((name) => allows(name.split("/", 1), resource.resource));
  const subresources = related.map((name) => name.split("/")[1] ?? "");
  const scope = resource.namespaced ? "Namespaced" : "Cluster";
  const its = `its rule for ${spell(action)}`;
  const tests: [boolean, Exclusion["by"], string][] = [
    [related.length > 0, "rules", ""],
    [
      ruleCovers(rule, resource),
      "rules",
      `its rule is for the API groups ${JSON.stringify(rule.apiGroups)}, and ${resource.resource} are in "${resource.group}"`,
    ],
    [
      allows(subresources, subresource),
      "rules",
      `its rule names ${related.join(", ")}, which does not cover ${subresource && "the subresource "}${spell(action)}`,
    ],
    [
      allows(rule.apiVersions, resource.version),
      "rules",
      `${its} is for the versions ${rule.apiVersions?.join(", ")}, not ${resource.version}`,
    ],
    [
      allows(rule.operations, operation),
      "rules",
      `${its} is for the operations ${rule.operations?.join(", ")}, not ${operation}`,
    ],
    [
      allows([rule.scope ?? "*"], scope),
      "scope",
      `${its} has scope ${rule.scope}, and ${resource.resource} are ${resource.namespaced ? "namespaced" : "cluster-scoped"}`,
    ],
  ];
  const step = tests.findIndex(([passes]) => !passes);
  const failed = tests[step];
  return failed && { step, by: failed[1], reason: failed[2] };
}

/** The other forms in which the apiserver stores the same objects. */
function equivalentsOf({ resource, subresource }: Action, catalog: readonly ApiResource[]): ApiResource[] {
  // Events are the one resource that is served in two groups.
  const storeOf = ({ group, resource }: ApiResource): string =>
    `${resource}.${group === "events.k8s.io" ? "" : group}`;
  return catalog.filter(
    (other) =>
      storeOf(other) === storeOf(resource) &&
      apiVersionOf(other) !== apiVersionOf(resource) &&
      (!subresource || other.subresources.includes(subresource)),
  );
}
