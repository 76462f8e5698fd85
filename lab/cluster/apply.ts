import { errorAt, LabError } from "../system/errors.js";
import { poll } from "../system/poll.js";
import type { ClusterClient, ClusterResponse, RequestOptions } from "./client.js";
import { discoverResources, pathOf, resourceOf } from "./discovery.js";
import { type KubeObject, type Manifest, nameOf } from "./objects.js";

export interface WriteOptions extends Pick<RequestOptions, "headers" | "signal"> {
  dryRun?: boolean;
  /** Reaches webhooks in `request.options`, which is how the lab knows its own requests. */
  fieldManager?: string;
  /** For an object that names none. */
  namespace?: string;
}

/** A request whose field manager starts with this is the lab's own, and stays out of the call log. */
export const PROBE_MANAGER = "hooklab-probe";

export async function createObject(
  cluster: ClusterClient,
  object: KubeObject,
  options: WriteOptions = {},
): Promise<ClusterResponse> {
  const path = pathOf(await resourceOf(cluster, object), namespaceOf(object, options));
  return cluster.request("POST", path, { ...options, body: object, query: writeQuery(options) });
}

/** Creates or updates, by server-side apply. */
export async function applyObject(
  cluster: ClusterClient,
  object: KubeObject,
  options: WriteOptions = {},
): Promise<ClusterResponse> {
  if (!object.metadata?.name) return createObject(cluster, object, options);
  const { managedFields, resourceVersion, uid, ...metadata } = object.metadata;
  return cluster.request("PATCH", await objectPath(cluster, object, options), {
    signal: options.signal,
    body: { ...object, metadata },
    query: { ...writeQuery(options), force: "true" },
    headers: { "content-type": "application/apply-patch+yaml", ...options.headers },
  });
}

export async function getObject(
  cluster: ClusterClient,
  object: KubeObject,
  options: WriteOptions = {},
): Promise<ClusterResponse> {
  return cluster.request("GET", await objectPath(cluster, object, options), options);
}

export async function deleteObject(
  cluster: ClusterClient,
  object: KubeObject,
  options: WriteOptions = {},
): Promise<ClusterResponse> {
  const query = { dryRun: options.dryRun ? "All" : undefined };
  return cluster.request("DELETE", await objectPath(cluster, object, options), { ...options, query });
}

/** Applies manifests, namespaces and definitions first. Throws at the first that the cluster refuses. */
export async function applyManifests(cluster: ClusterClient, manifests: readonly Manifest[]): Promise<void> {
  const comesFirst = ({ object }: Manifest): number =>
    Number(object.kind === "Namespace" || object.kind === "CustomResourceDefinition");
  for (const { file, line, object } of manifests.toSorted((a, b) => comesFirst(b) - comesFirst(a))) {
    try {
      // A plain create spares the apiserver's first, slow parse of its schemas for server-side apply.
      let response = await createObject(cluster, object, { fieldManager: PROBE_MANAGER });
      if (response.status === 409)
        response = await applyObject(cluster, object, { fieldManager: PROBE_MANAGER });
      if (!response.ok) throw new LabError(response.message, "Correct the object, then start again.");
      if (object.kind === "CustomResourceDefinition") await establish(cluster, object);
    } catch (error) {
      throw errorAt(`${file}:${line}: ${object.kind} "${nameOf(object)}" was not applied`, error);
    }
  }
}

export function namespaceOf(object: KubeObject, options: WriteOptions = {}): string {
  return object.metadata?.namespace ?? options.namespace ?? "default";
}

async function objectPath(
  cluster: ClusterClient,
  object: KubeObject,
  options: WriteOptions,
): Promise<string> {
  const name = object.metadata?.name;
  // With no name the path would be the collection's, and a DELETE would empty it.
  if (!name) throw new LabError(`The ${object.kind} has no name.`, "Give it a metadata.name.");
  return pathOf(await resourceOf(cluster, object), namespaceOf(object, options), name);
}

function writeQuery({ dryRun, fieldManager = "hooklab" }: WriteOptions): Record<string, string | undefined> {
  // Strict is kubectl's default: a misspelt field is an error.
  return { dryRun: dryRun ? "All" : undefined, fieldManager, fieldValidation: "Strict" };
}

/** Waits until a definition's resource can be used. */
async function establish(cluster: ClusterClient, definition: KubeObject): Promise<void> {
  const name = nameOf(definition);
  await poll(
    async () =>
      (await discoverResources(cluster)).some(({ resource, group }) => `${resource}.${group}` === name),
    {
      timeoutMs: 30_000,
      onTimeout: () =>
        new LabError(
          "it is not served.",
          "Check that a version has `served: true` and that its names are free.",
        ),
    },
  );
  // For 5 s after it is established, the apiserver delays each create by 2 s, for peers that a lab lacks.
  const path = `${await objectPath(cluster, definition, {})}/status`;
  const { status } = await cluster.expect<{ status: { conditions: object[] } }>("GET", path);
  const lastTransitionTime = new Date(Date.now() - 10_000).toISOString();
  const conditions = status.conditions.map((condition) => ({ ...condition, lastTransitionTime }));
  await cluster.expect("PATCH", path, {
    body: { status: { conditions } },
    query: { fieldManager: PROBE_MANAGER },
  });
}
