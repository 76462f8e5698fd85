import type { HookKind } from "../../authoring/hook-spec.js";
import type { ApiResource } from "../../cluster/discovery.js";
import type { Decision } from "../../session/events.js";
import { PLUGIN_NAMES } from "../counters.js";
import {
  checkRules,
  checkSelector,
  type Exclusion,
  isNamespaces,
  type Labels,
  requirementsOf,
} from "../matching.js";
import type { AdmissionHook } from "../registered.js";
import type { PlannedRequest } from "./request.js";

/** Whether one hook is called for one request. */
export interface HookAnswer {
  hook: string;
  kind: HookKind;
  /** The webhook configuration or CustomResourceDefinition that registers it. */
  configuration?: string;
  /** `null` where it could not be determined. */
  called: boolean | null;
  excludedBy?: Exclusion["by"];
  reason: string;
  /** `apiserver` where a dry run showed it. */
  basis: "apiserver" | "reasoning";
  /** What it answered, where that could be seen. */
  decision?: Decision;
}

/** What was seen of a hook's turn in a dry run. Whatever is absent is not known. */
export interface Sighting {
  isPluginOff?: boolean;
  /** False where the request ended first. */
  reached?: boolean;
  called?: boolean;
  /** Weaker than `called`: the apiserver counted a call to it, and no other request. */
  wasCounted?: boolean;
  /** Whether a call to it failed and was ignored. */
  failedOpen?: boolean;
  /** The object's labels at its turn. */
  labels?: Labels;
  /** One for each of its match conditions. */
  conditions?: ("true" | "false" | "error" | "not true")[];
}

export interface Circumstances {
  request: PlannedRequest;
  catalog: readonly ApiResource[];
  /** What ended the request, if anything did. */
  ending?: string;
  /** The mutators that may have changed the object before this hook's turn. */
  mutators: string[];
}

/** Something that the answer hangs on and that is not known. */
interface Doubt {
  doubt: string;
}

type Test = Exclusion | Doubt | undefined;

const FAILED_OPEN = ", but the call fails, and failurePolicy Ignore lets the request pass unchecked";

/** Joins what was seen with what follows from the hook's configuration. What was seen wins. */
export function decide(hook: AdmissionHook, sighting: Sighting, circumstances: Circumstances): HookAnswer {
  const { kind, configuration, webhook } = hook;
  const { request, catalog } = circumstances;
  const { called, reached, isPluginOff } = sighting;
  const basis = called === undefined && reached !== false && !isPluginOff ? "reasoning" : "apiserver";
  const about = { hook: webhook.name, kind, configuration, basis } as const;
  const matches = {
    ...about,
    called: true,
    reason: describeMatch(hook) + (sighting.failedOpen ? FAILED_OPEN : ""),
  };
  if (called) return matches;

  const tests: Test[] = [
    isPluginOff
      ? { by: "plugin-off", reason: `the apiserver's ${PLUGIN_NAMES[kind]} admission plugin is off` }
      : undefined,
    checkRules(webhook, request, catalog),
    testNamespace(hook, sighting, circumstances),
    testObject(hook, sighting, circumstances),
    testConditions(hook, sighting, circumstances),
    reached === false
      ? { by: "not-reached", reason: `the request ends first: ${circumstances.ending}` }
      : undefined,
  ];
  const exclusion = tests.find((test) => test !== undefined && "by" in test);
  if (exclusion) return { ...about, called: false, excludedBy: exclusion.by, reason: exclusion.reason };
  if (sighting.wasCounted) return { ...matches, basis: "apiserver" };

  const doubts = tests.flatMap((test) => (test && "doubt" in test ? [test.doubt] : []));
  if (reached === undefined && circumstances.ending)
    doubts.push("whether the request gets as far as its turn");
  if (called === undefined && doubts.length === 0) return matches;
  const open = doubts.length > 0 ? `; not determined: ${doubts.join("; ")}` : "";
  return called === false
    ? { ...about, called, reason: `its rules match, but the apiserver passed it over${open}` }
    : { ...about, called: null, reason: `its rules match${open}` };
}

function describeMatch({ webhook }: AdmissionHook): string {
  const parts = [
    "rules",
    requirementsOf(webhook.namespaceSelector).length > 0 && "namespaceSelector",
    requirementsOf(webhook.objectSelector).length > 0 && "objectSelector",
    webhook.matchConditions?.length && "matchConditions",
  ];
  return `the request meets its ${parts.filter(Boolean).join(", ")}`;
}

function testNamespace({ webhook }: AdmissionHook, sighting: Sighting, circumstances: Circumstances): Test {
  const { request } = circumstances;
  const isItself = isNamespaces(request.resource);
  if (requirementsOf(webhook.namespaceSelector).length === 0 || !(request.namespace || isItself))
    return undefined;
  // A Namespace that is being written is judged by its new labels.
  const labels =
    isItself && request.labels && !request.subresource
      ? labelsAtTurn(sighting, circumstances)
      : request.namespaceLabels;
  const name = request.namespace ?? request.object.metadata?.name;
  if (!labels) return { doubt: `the labels of the namespace "${name}"` };
  const unmet = checkSelector(webhook.namespaceSelector, labels);
  return unmet ? { by: "namespaceSelector", reason: `the namespace "${name}" ${unmet}` } : undefined;
}

function testObject({ webhook }: AdmissionHook, sighting: Sighting, circumstances: Circumstances): Test {
  const { objectSelector: selector } = webhook;
  const { request, mutators } = circumstances;
  if (requirementsOf(selector).length === 0) return undefined;
  const by = "objectSelector";
  const oldUnmet = request.oldLabels && checkSelector(selector, request.oldLabels);
  if (request.oldLabels && !oldUnmet) return undefined;
  if (!request.labels) {
    const reason = oldUnmet ? `the object ${oldUnmet}` : "a CONNECT has no labels for a selector to match";
    return { by, reason };
  }
  const labels = labelsAtTurn(sighting, circumstances);
  if (!labels) return { doubt: `whether the object meets its objectSelector after ${mutators.join(", ")}` };
  const unmet = checkSelector(selector, labels);
  if (!unmet) return undefined;
  const wasMet = !checkSelector(selector, request.labels) && mutators.length > 0;
  return { by, reason: `${wasMet ? `after mutation (${mutators.join(", ")}) ` : ""}the object ${unmet}` };
}

function labelsAtTurn({ labels }: Sighting, { request, mutators }: Circumstances): Labels | undefined {
  return labels ?? (mutators.length === 0 ? request.labels : undefined);
}

function testConditions(
  { webhook }: AdmissionHook,
  { conditions }: Sighting,
  { request }: Circumstances,
): Test {
  const all = webhook.matchConditions ?? [];
  if (all.length === 0) return undefined;
  const quote = (index: number): string => `"${all[index]?.name}" (${all[index]?.expression.trim()})`;
  if (!conditions) {
    const because = request.obstacle
      ? `, which only the apiserver can evaluate, and ${request.obstacle}`
      : "";
    return { doubt: `its matchConditions ${all.map((_, index) => quote(index)).join(", ")}${because}` };
  }
  const by = "matchConditions";
  // One that is false outweighs any that fail.
  const unmet = conditions.findIndex((result) => result === "false" || result === "not true");
  if (unmet >= 0) return { by, reason: `the condition ${quote(unmet)} is ${conditions[unmet]}` };
  if (!conditions.includes("error")) return undefined;
  const effect = webhook.failurePolicy === "Ignore" ? "Ignore skips the hook" : "Fail refuses the request";
  return {
    by,
    reason: `the condition ${quote(conditions.indexOf("error"))} cannot be evaluated, so failurePolicy ${effect}`,
  };
}
