import type { ClusterClient } from "../cluster/client.js";
import { type ApiResource, apiVersionOf, discoverResources, pathOf } from "../cluster/discovery.js";
import type { KubeObject } from "../cluster/objects.js";
import { LabError } from "../system/errors.js";
import { coversKind, Inventory } from "./inventory.js";

interface Page {
  metadata?: { continue?: string };
  items?: KubeObject[] | null;
}

// kubectl's own page size.
const PAGE_SIZE = "500";

/** Every resource that can be listed, once, in its preferred version. */
export async function listableResources(cluster: ClusterClient): Promise<ApiResource[]> {
  const found = new Map<string, ApiResource>();
  for (const resource of await discoverResources(cluster)) {
    const key = `${resource.resource}.${resource.group}`;
    // Listing component statuses makes the apiserver dial other programs, and nobody writes them.
    if (resource.verbs.includes("list") && key !== "componentstatuses." && !found.has(key))
      found.set(key, resource);
  }
  // A server too old for aggregated discovery answers in another form, which must not pass as an empty cluster.
  if (found.size === 0)
    throw new LabError("The cluster lists no resources.", "Use Kubernetes 1.30 or newer.");
  return [...found.values()];
}

/** The apiserver would not list a resource. */
export class ListError extends LabError {}

/** The objects of one resource, a page at a time. */
export async function* eachPage(
  cluster: ClusterClient,
  resource: ApiResource,
  { namespace, signal }: { namespace?: string; signal?: AbortSignal },
): AsyncGenerator<KubeObject[]> {
  const type = { apiVersion: apiVersionOf(resource), kind: resource.kind };
  let token: string | undefined;
  do {
    const query = { limit: PAGE_SIZE, continue: token };
    const { ok, status, body, message } = await cluster.request<Page>("GET", pathOf(resource, namespace), {
      query,
      signal,
    });
    token = body?.metadata?.continue || undefined;
    // When a long listing outlives its snapshot, the refusal holds a token that goes on from the same place.
    if (status === 410 && token) continue;
    if (!ok) {
      const fix = status === 403 ? "Grant `list` on it, or narrow the policies' kinds." : undefined;
      throw new ListError(`cannot list ${resource.kind} (${type.apiVersion}): ${message}`, fix);
    }
    yield (body.items ?? []).map((item) => {
      // Field ownership is often half of an object's size, and is no part of what its author wrote.
      const { managedFields, ...metadata } = item.metadata ?? {};
      return { ...item, ...type, metadata };
    });
  } while (token);
}

/** Lists these kinds of object across the cluster. */
export async function* eachObject(
  cluster: ClusterClient,
  resources: readonly ApiResource[],
  kinds: readonly string[],
  signal?: AbortSignal,
): AsyncGenerator<KubeObject> {
  for (const resource of resources.filter(({ kind }) => coversKind(kinds, kind))) {
    for await (const page of eachPage(cluster, resource, { signal })) yield* page;
  }
}

export async function inventoryOf(
  objects: AsyncIterable<KubeObject> | Iterable<KubeObject>,
): Promise<Inventory> {
  const inventory = new Inventory();
  for await (const object of objects) inventory.add(object);
  return inventory;
}
