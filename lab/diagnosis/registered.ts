import type { V1CustomResourceDefinition } from "@kubernetes/client-node";
import type { HookSpec } from "../authoring/hook-spec.js";
import type { ClusterClient, ClusterResponse } from "../cluster/client.js";
import type { KubeObject } from "../cluster/objects.js";
import {
  ADMISSION_KINDS,
  type AdmissionKind,
  configurationsPath,
  type Webhook,
  type WebhookConfiguration,
} from "../registration/configurations.js";
import { PROBE_LABEL } from "../registration/settle.js";
import type { Lab } from "../session/lab.js";
import { LabError } from "../system/errors.js";

/** The cluster under examination. */
export interface Place {
  cluster: ClusterClient;
  /** For objects that name none. */
  namespace: string;
  /** Set unless it is the lab's own cluster. */
  context?: string;
  /** The lab that runs on it, if any. Its `controlPlane` is set only where the cluster is its own. */
  lab?: Lab;
}

/** One entry of a webhook configuration. */
export interface AdmissionHook {
  kind: AdmissionKind;
  configuration: string;
  /** Its place among the configuration's webhooks. */
  index: number;
  webhook: Webhook;
}

/** Every admission webhook on the cluster, in the order in which the apiserver consults them. */
export async function listAdmissionHooks(cluster: ClusterClient): Promise<AdmissionHook[]> {
  const byKind = ADMISSION_KINDS.map(async (kind) => {
    const { ok, body, message } = await cluster.request<{ items: WebhookConfiguration[] }>(
      "GET",
      configurationsPath(kind),
      { query: { labelSelector: `!${PROBE_LABEL}` } },
    );
    if (!ok) throw new LabError(message, "Use a context whose user may list webhook configurations.");
    return body.items
      .sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1))
      .flatMap(({ metadata, webhooks = [] }) =>
        webhooks.map((webhook, index) => ({ kind, configuration: metadata.name, index, webhook })),
      );
  });
  return (await Promise.all(byKind)).flat();
}

/** The hooks that the lab serves and that are not among those found on the cluster. */
export function unregisteredHooks(
  { lab }: Place,
  found: readonly Pick<HookSpec, "name" | "kind">[],
): HookSpec[] {
  return (lab?.workspace.hooks ?? []).filter(
    (hook) => !found.some(({ name, kind }) => name === hook.name && kind === hook.kind),
  );
}

/** Lists at most one object of a custom resource, in this version. */
export function listOne(
  cluster: ClusterClient,
  { spec: { group, names } }: V1CustomResourceDefinition,
  version: string,
): Promise<ClusterResponse<{ items: KubeObject[] }>> {
  return cluster.request("GET", `/apis/${group}/${version}/${names.plural}`, { query: { limit: "1" } });
}

export function storageVersionOf({ spec }: V1CustomResourceDefinition): string {
  return spec.versions.find(({ storage }) => storage)?.name ?? "";
}
