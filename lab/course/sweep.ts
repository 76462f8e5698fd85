import type { ClusterClient } from "../cluster/client.js";
import { type ApiResource, discoverResources, pathOf } from "../cluster/discovery.js";
import type { KubeObject, Manifest, ObjectMetadata } from "../cluster/objects.js";
import { swapAdmissionPolicies } from "../policy/compare/admission-policies.js";
import { ADMISSION_KINDS, configurationsPath } from "../registration/configurations.js";
import { settle } from "../registration/settle.js";
import { LabError } from "../system/errors.js";
import { poll } from "../system/poll.js";

/** The namespaces of every exercise, with their `academy` label. Pages use `tenant`; checks use more. */
const NAMESPACES: Record<string, string | null> = {
  tenant: "yes",
  campus: "yes",
  lobby: "no",
  hooks: null,
  default: null,
  "kube-system": null,
};

const METADATA_ONLY = { accept: "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1" };

interface Stored extends ObjectMetadata {
  name: string;
  finalizers?: string[];
  managedFields?: { manager: string; subresource?: string }[];
}

export async function provideNamespaces(cluster: ClusterClient): Promise<void> {
  for (const [name, academy] of Object.entries(NAMESPACES)) {
    const body = { metadata: { name, labels: academy ? { academy } : {} } };
    const { status } = await cluster.request("PATCH", `/api/v1/namespaces/${name}`, {
      body: { metadata: { labels: { academy } } },
    });
    if (status === 404) await cluster.expect("POST", "/api/v1/namespaces", { body });
  }
}

/** Removes all that an exercise, or the learner's kubectl, has left in the cluster. */
export async function sweep(cluster: ClusterClient): Promise<void> {
  const resources = (await discoverResources(cluster)).filter(
    ({ group, resource, verbs }, index, all) =>
      verbs.includes("delete") &&
      all.findIndex((other) => other.group === group && other.resource === resource) === index,
  );
  // These could refuse the deletion of everything else.
  for (const kind of ADMISSION_KINDS) await cluster.expect("DELETE", configurationsPath(kind));
  await settle(cluster);
  await swapAdmissionPolicies(cluster, await storedAdmissionPolicies(cluster), []);

  // Core comes first in discovery. Reversed, Deployments go before their Pods, which would come back.
  const isNamespace = ({ resource }: ApiResource): boolean => resource === "namespaces";
  await empty(cluster, resources.filter((resource) => !isNamespace(resource)).reverse());
  await empty(cluster, resources.filter(isNamespace));
  await provideNamespaces(cluster);
}

async function empty(cluster: ClusterClient, resources: ApiResource[]): Promise<void> {
  let untidy = resources;
  await poll(
    async () => {
      untidy = await removeLeftovers(cluster, untidy);
      return untidy.length === 0;
    },
    {
      timeoutMs: 30_000,
      onTimeout: () =>
        new LabError(
          `Cannot remove the last exercise's ${untidy.map(({ resource }) => resource).join(", ")}.`,
          "Start `hooklab learn` again: each start has an empty cluster.",
        ),
    },
  );
}

export async function storedAdmissionPolicies(cluster: ClusterClient): Promise<Manifest[]> {
  const found: Manifest[] = [];
  for (const resource of ["validatingadmissionpolicybindings", "validatingadmissionpolicies"]) {
    const path = `/apis/admissionregistration.k8s.io/v1/${resource}`;
    const { apiVersion, kind, items } = await cluster.expect<KubeObject & { items: object[] }>("GET", path);
    const type = { apiVersion, kind: kind.replace(/List$/, "") };
    found.push(...items.map((item) => ({ file: path, line: 1, object: { ...item, ...type } })));
  }
  return found;
}

/** Gives the resources that had any. */
async function removeLeftovers(cluster: ClusterClient, resources: ApiResource[]): Promise<ApiResource[]> {
  const untidy = new Set<ApiResource>();
  for (const resource of resources) {
    const { body } = await cluster.request<{ items?: { metadata: Stored }[] }>("GET", pathOf(resource), {
      headers: METADATA_ONLY,
    });
    for (const { metadata } of body.items ?? []) {
      if (isFixture(resource, metadata)) continue;
      untidy.add(resource);
      await remove(cluster, resource, metadata);
    }
  }
  return [...untidy];
}

function isFixture({ resource }: ApiResource, metadata: Stored): boolean {
  const { name, namespace, managedFields = [], deletionTimestamp } = metadata;
  if (resource === "namespaces" && Object.hasOwn(NAMESPACES, name)) return !deletionTimestamp;
  if (namespace && !namespace.startsWith("kube-"))
    return ["serviceaccounts/default", "services/kubernetes"].includes(`${resource}/${name}`);
  const authors = managedFields.filter(({ subresource }) => !subresource).map(({ manager }) => manager);
  return (
    authors.length === 0 || authors.some((author) => /^kube-(apiserver|controller-manager)$/.test(author))
  );
}

async function remove(cluster: ClusterClient, resource: ApiResource, metadata: Stored): Promise<void> {
  const { name, namespace, finalizers } = metadata;
  const path = pathOf(resource, namespace, name);
  await cluster.request("DELETE", path, { query: { gracePeriodSeconds: "0" } });
  if (finalizers?.length) await cluster.request("PATCH", path, { body: { metadata: { finalizers: null } } });
  // Its content is gone by now, so there is no need for the five seconds that the controller takes.
  if (resource.resource === "namespaces") {
    const { ok, body } = await cluster.request("GET", path);
    if (ok) await cluster.request("PUT", `${path}/finalize`, { body: { ...body, spec: { finalizers: [] } } });
  }
}
