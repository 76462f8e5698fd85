import type { V1RuleWithOperations } from "@kubernetes/client-node";
import { closest } from "fastest-levenshtein";
import type { AdmissionSpec } from "../authoring/hook-spec.js";
import { LabError } from "../system/errors.js";
import type { KnownResource } from "./built-in-resources.js";

export interface Catalog {
  resources: readonly KnownResource[];
  /** False with no cluster to ask. A group that is not listed is then taken on trust. */
  complete: boolean;
}

/** The Kubernetes rules of a hook. Throws, with a suggestion, for a resource that would never match. */
export function rulesOf(hook: AdmissionSpec, catalog: Catalog): V1RuleWithOperations[] {
  const operations = [...(hook.operations ?? ["CREATE", "UPDATE"])];
  const named = (hook.resources ?? []).map((spelling): V1RuleWithOperations => {
    const [name = "", subresource] = spelling.split("/");
    const found = findResource(hook.name, name, catalog);
    if (subresource !== undefined) checkSubresource(hook.name, name, subresource, found);
    return {
      apiGroups: [found.group],
      apiVersions: [found.version],
      operations,
      resources: [subresource === undefined ? found.resource : `${found.resource}/${subresource}`],
    };
  });
  return [...named, ...(hook.rules ?? [])];
}

/** Whether a rule covers a resource, in any version and with any subresource. */
export function ruleCovers(
  rule: V1RuleWithOperations,
  { group, resource }: Omit<KnownResource, "version">,
): boolean {
  const names = (rule.resources ?? []).map((name) => name.split("/")[0]);
  return (
    (rule.apiGroups ?? []).some((name) => name === "*" || name === group) &&
    names.some((name) => name === "*" || name === resource)
  );
}

/** Reads `pods`, `deployments.apps`, `deployments.v1.apps`, `*.apps` and `*`. */
function findResource(hookName: string, name: string, { resources, complete }: Catalog): KnownResource {
  const [resource = "", ...rest] = name.toLowerCase().split(".");
  const qualifier = rest.join(".");
  const inGroup = resources.filter(({ group, version }) =>
    ["", group, `${version}.${group}`].includes(qualifier),
  );
  if (resource === "*" && inGroup[0]) {
    return { group: qualifier ? inGroup[0].group : "*", version: "*", resource };
  }
  const found = inGroup.find((known) => known.resource === resource);
  // With one version registered, the apiserver converts the others to it, so a handler sees one shape.
  if (found) return found;
  if (!complete && inGroup.length === 0 && qualifier.includes(".")) {
    const version = /^v\d+((alpha|beta)\d+)?$/.test(rest[0] ?? "") ? rest.shift() : undefined;
    return { group: rest.join("."), version: version ?? "*", resource };
  }
  const alias = resources.find((known) => known.resource === resource || known.aliases?.includes(resource));
  throw new LabError(
    `Hook "${hookName}" names the resource "${name}", which ${complete ? "the cluster does not have" : "is not built in"}.`,
    `Did you mean "${alias ? spell(alias) : closest(name.toLowerCase(), resources.map(spell))}"? For a custom resource, put its definition in setup.yaml.`,
  );
}

function checkSubresource(hookName: string, name: string, subresource: string, found: KnownResource): void {
  const known = found.subresources;
  if (subresource === "*" || !known || known.includes(subresource)) return;
  throw new LabError(
    `Hook "${hookName}" names "${name}/${subresource}", but ${name} have no such subresource.`,
    known.length > 0 ? `Did you mean "${name}/${closest(subresource, known)}"?` : `Use "${name}" alone.`,
  );
}

function spell({ resource, group }: KnownResource): string {
  return group ? `${resource}.${group}` : resource;
}
