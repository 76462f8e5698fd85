import type { ClusterClient } from "../cluster/client.js";
import { LabError } from "../system/errors.js";
import {
  ADMISSION_KINDS,
  type AdmissionKind,
  configurationsPath,
  type WebhookConfiguration,
} from "./configurations.js";
import { MANAGED_BY, OWNER_LABEL } from "./owner.js";

export interface Removed {
  kind: AdmissionKind;
  name: string;
}

/** Writes a configuration, or deletes it when it has no webhooks. Another owner's is never touched. */
export async function storeConfiguration(
  cluster: ClusterClient,
  kind: AdmissionKind,
  configuration: WebhookConfiguration,
): Promise<void> {
  const { name, labels } = configuration.metadata;
  const path = configurationsPath(kind, name);
  const existing = await cluster.request<WebhookConfiguration>("GET", path);
  if (existing.ok && existing.body.metadata.labels?.[OWNER_LABEL] !== labels?.[OWNER_LABEL]) {
    throw new LabError(
      `The ${configuration.kind} "${name}" belongs to someone else, so it was left as it is.`,
      "Ask its owner to remove it, or work from another folder.",
    );
  }
  if (!configuration.webhooks?.length) {
    if (existing.ok) await cluster.expect("DELETE", path);
    return;
  }
  const metadata = {
    ...configuration.metadata,
    resourceVersion: existing.ok ? existing.body.metadata.resourceVersion : undefined,
  };
  const response = await cluster.request(
    existing.ok ? "PUT" : "POST",
    existing.ok ? path : configurationsPath(kind),
    {
      body: { ...configuration, metadata },
      query: { fieldValidation: "Strict" },
    },
  );
  if (response.status === 409) return storeConfiguration(cluster, kind, configuration);
  if (!response.ok) {
    throw new LabError(
      `The cluster refused the registration: ${nameHooks(response.message, configuration)}`,
      response.status === 403
        ? "Ask for the right to manage webhook configurations."
        : "Correct the hook's options.",
    );
  }
}

/** Deletes those of hooklab's configurations that `isWanted` picks, and returns them. */
export async function removeConfigurations(
  cluster: ClusterClient,
  isWanted: (configuration: WebhookConfiguration) => boolean,
): Promise<Removed[]> {
  const labelSelector = Object.entries(MANAGED_BY).flat().join("=");
  const removeKind = async (kind: AdmissionKind): Promise<Removed[]> => {
    const { items } = await cluster.expect<{ items: WebhookConfiguration[] }>(
      "GET",
      configurationsPath(kind),
      {
        query: { labelSelector },
      },
    );
    const removed = [];
    for (const { metadata } of items.filter(isWanted)) {
      // A lab that has started since may have taken the name over.
      const body = { preconditions: { resourceVersion: metadata.resourceVersion } };
      const response = await cluster.request("DELETE", configurationsPath(kind, metadata.name), { body });
      if (response.ok) removed.push({ kind, name: metadata.name });
      else if (response.status !== 404 && response.status !== 409) throw new LabError(response.message);
    }
    return removed;
  };
  return (await Promise.all(ADMISSION_KINDS.map(removeKind))).flat();
}

/** The apiserver says `webhooks[1].timeoutSeconds`; the author knows the hook by its name. */
function nameHooks(message: string, { webhooks }: WebhookConfiguration): string {
  return message.replace(/webhooks\[(\d+)\]\./g, (_, index) => `hook "${webhooks?.[Number(index)]?.name}": `);
}
