import type { KubeObject } from "../cluster/objects.js";
import { LabError } from "../system/errors.js";
import { listOf, mapOf, onlyFields, type Schema, TEXT } from "./schema.js";

export interface LabelSelector {
  matchLabels?: Record<string, string>;
  matchExpressions?: { key: string; operator: string; values?: string[] }[];
}

/** Gatekeeper's `spec.match`. Every field that is set must hold. */
export interface Match {
  kinds?: { apiGroups?: string[]; kinds?: string[] }[];
  scope?: "*" | "Cluster" | "Namespaced";
  namespaces?: string[];
  excludedNamespaces?: string[];
  labelSelector?: LabelSelector;
  namespaceSelector?: LabelSelector;
  name?: string;
  source?: "All" | "Original" | "Generated";
}

const SELECTOR_SCHEMA: Schema = onlyFields({
  matchLabels: mapOf(TEXT),
  matchExpressions: listOf(
    onlyFields(
      { key: TEXT, operator: { enum: ["In", "NotIn", "Exists", "DoesNotExist"] }, values: listOf(TEXT) },
      "key",
      "operator",
    ),
  ),
});

// A misspelt field would quietly widen or narrow the match, so none is let through.
export const MATCH_SCHEMA: Schema = onlyFields({
  kinds: listOf(onlyFields({ apiGroups: listOf(TEXT), kinds: listOf(TEXT) })),
  scope: { enum: ["*", "Cluster", "Namespaced"] },
  namespaces: listOf(TEXT),
  excludedNamespaces: listOf(TEXT),
  labelSelector: SELECTOR_SCHEMA,
  namespaceSelector: SELECTOR_SCHEMA,
  name: TEXT,
  source: { enum: ["All", "Original", "Generated"] },
});

/** The apiserver puts this label on every Namespace. */
export const NAME_LABEL = "kubernetes.io/metadata.name";

/** Whether a constraint applies to an object. Throws when only the missing `namespaceObject` could tell. */
export function matches(match: Match, object: KubeObject, namespaceObject?: KubeObject): boolean {
  const { name = "", generateName = "", labels } = object.metadata ?? {};
  const isItself = isNamespace(object);
  const namespace = isItself ? name : object.metadata?.namespace;
  const isNamespaced = !isItself && Boolean(namespace);
  return (
    matchesKind(match, groupOf(object.apiVersion), object.kind) &&
    match.scope !== (isNamespaced ? "Cluster" : "Namespaced") &&
    (!namespace || matchesNamespaceName(match, namespace)) &&
    matchesSelector(match.labelSelector, labels) &&
    (!match.name ||
      matchesWildcard(match.name, name) ||
      (match.name.endsWith("*") && matchesWildcard(match.name, generateName))) &&
    // Only Gatekeeper's expansion makes generated objects.
    match.source !== "Generated" &&
    (!namespace || matchesNamespaceLabels(match, namespace, isItself ? object : namespaceObject))
  );
}

export function matchesKind({ kinds }: Match, group: string, kind: string): boolean {
  const covers = (names: string[] | undefined, name: string): boolean =>
    !names?.length || names.includes("*") || names.includes(name);
  return !kinds?.length || kinds.some((entry) => covers(entry.kinds, kind) && covers(entry.apiGroups, group));
}

export function matchesSelector(selector?: LabelSelector, labels?: Record<string, string>): boolean {
  if (!selector) return true;
  const label = (key: string): string | undefined =>
    labels && Object.hasOwn(labels, key) ? labels[key] : undefined;
  return (
    Object.entries(selector.matchLabels ?? {}).every(([key, value]) => label(key) === value) &&
    (selector.matchExpressions ?? []).every(({ key, operator, values }) => {
      const value = label(key);
      if (operator === "Exists" || operator === "DoesNotExist")
        return (value !== undefined) === (operator === "Exists");
      return (value !== undefined && (values ?? []).includes(value)) === (operator === "In");
    })
  );
}

/** Whether the name of a namespace is not enough to decide the match. */
export function needsNamespaceLabels({ namespaceSelector: selector }: Match): boolean {
  if (!selector) return false;
  const keys = [
    ...Object.keys(selector.matchLabels ?? {}),
    ...(selector.matchExpressions ?? []).map(({ key }) => key),
  ];
  return keys.some((key) => key !== NAME_LABEL);
}

export function unknownNamespace(need: string, name: string): LabError {
  return new LabError(
    `${need} Namespace "${name}", which is not known`,
    "Add the Namespace to the manifests or to the inventory.",
  );
}

export function isNamespace(object: KubeObject): boolean {
  return object.kind === "Namespace" && groupOf(object.apiVersion) === "";
}

export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf("/")));
}

function matchesNamespaceName({ namespaces, excludedNamespaces }: Match, namespace: string): boolean {
  const covers = (pattern: string): boolean => matchesWildcard(pattern, namespace);
  return (!namespaces?.length || namespaces.some(covers)) && !excludedNamespaces?.some(covers);
}

function matchesNamespaceLabels(match: Match, name: string, namespaceObject?: KubeObject): boolean {
  if (!match.namespaceSelector) return true;
  if (!namespaceObject && needsNamespaceLabels(match)) {
    throw unknownNamespace("a namespaceSelector needs the labels of", name);
  }
  return matchesSelector(match.namespaceSelector, {
    ...namespaceObject?.metadata?.labels,
    [NAME_LABEL]: name,
  });
}

function matchesWildcard(pattern: string, name: string): boolean {
  const fixed = pattern.replace(/^\*|\*$/g, "");
  if (pattern.startsWith("*")) return pattern.endsWith("*") ? name.includes(fixed) : name.endsWith(fixed);
  return pattern.endsWith("*") ? name.startsWith(fixed) : name === fixed;
}
