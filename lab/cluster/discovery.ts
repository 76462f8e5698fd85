import { closest } from "fastest-levenshtein";
import { LabError } from "../system/errors.js";
import type { ClusterClient } from "./client.js";
import type { KubeObject } from "./objects.js";

/** One resource in one version. */
export interface ApiResource {
  /** Empty for the core group. */
  group: string;
  version: string;
  /** The plural name. */
  resource: string;
  kind: string;
  namespaced: boolean;
  verbs: string[];
  /** The singular and short names, which kubectl takes and rules do not. */
  aliases: string[];
  subresources: string[];
}

interface DiscoveryList {
  items?: {
    metadata?: { name?: string };
    versions?: { version: string; resources?: DiscoveredResource[] }[];
  }[];
}

interface DiscoveredResource {
  resource: string;
  singularResource?: string;
  shortNames?: string[];
  responseKind?: { kind: string };
  scope: string;
  verbs: string[];
  subresources?: { subresource: string }[];
}

const AGGREGATED = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

const lastSeen = new WeakMap<ClusterClient, ApiResource[]>();

/** Every resource that the cluster serves now: core first, and each group's preferred version first. */
export async function discoverResources(cluster: ClusterClient): Promise<ApiResource[]> {
  const lists = await Promise.all(
    ["/api", "/apis"].map((path) =>
      cluster.expect<DiscoveryList>("GET", path, { headers: { accept: AGGREGATED } }),
    ),
  );
  const resources = lists
    .flatMap((list) => list.items ?? [])
    .flatMap(({ metadata, versions = [] }) =>
      versions.flatMap(({ version, resources = [] }) =>
        resources.map((found) => toApiResource(metadata?.name ?? "", version, found)),
      ),
    );
  lastSeen.set(cluster, resources);
  return resources;
}

/** The resource that stores objects like this one. Asks the cluster again only for a kind not seen before. */
export async function resourceOf(
  cluster: ClusterClient,
  { apiVersion, kind }: KubeObject,
): Promise<ApiResource> {
  const matches = (resource: ApiResource): boolean =>
    resource.kind === kind && apiVersionOf(resource) === apiVersion;
  const known = lastSeen.get(cluster)?.find(matches);
  if (known) return known;
  const resources = await discoverResources(cluster);
  const found = resources.find(matches);
  if (found) return found;
  const nearest = closest(`${apiVersion} ${kind}`, resources.map(describeKind));
  const sameKind = resources.find((resource) => resource.kind.toLowerCase() === kind.toLowerCase());
  throw new LabError(
    `The cluster has no kind "${kind}" in ${apiVersion}.`,
    `Did you mean ${sameKind ? describeKind(sameKind) : nearest}? For a custom resource, put its definition in setup.yaml.`,
  );
}

export function apiVersionOf({ group, version }: Pick<ApiResource, "group" | "version">): string {
  return group ? `${group}/${version}` : version;
}

/** The URL path of a collection (across namespaces when none is given), or of one object. */
export function pathOf(resource: ApiResource, namespace?: string, name?: string): string {
  const scope = resource.namespaced && namespace ? ["namespaces", namespace] : [];
  const rest = [...scope, resource.resource, ...(name === undefined ? [] : [name])];
  // URL parsing would turn these into a step up the path, even when escaped.
  const step = rest.find((segment) => segment === "." || segment === "..");
  if (step)
    throw new LabError(`"${step}" cannot be a name or a namespace.`, "Use letters, digits and dashes.");
  return `/${resource.group ? "apis" : "api"}/${apiVersionOf(resource)}/${rest.map(encodeURIComponent).join("/")}`;
}

function describeKind(resource: ApiResource): string {
  return `${apiVersionOf(resource)} ${resource.kind}`;
}

function toApiResource(group: string, version: string, found: DiscoveredResource): ApiResource {
  return {
    group,
    version,
    resource: found.resource,
    kind: found.responseKind?.kind ?? "",
    namespaced: found.scope === "Namespaced",
    verbs: found.verbs,
    aliases: [found.singularResource ?? "", ...(found.shortNames ?? [])].filter(Boolean),
    subresources: (found.subresources ?? []).map(({ subresource }) => subresource),
  };
}
