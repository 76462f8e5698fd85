import { randomBytes } from "node:crypto";
import { PROBE_MANAGER } from "../cluster/apply.js";
import type { ClusterClient } from "../cluster/client.js";
import { LabError } from "../system/errors.js";
import { poll } from "../system/poll.js";
import type { ClientConfig } from "./configurations.js";

export const DEFINITIONS_PATH = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

interface Definition {
  spec: { group: string; names: { categories?: string[] }; versions: { name: string; served: boolean }[] };
}

/** The `spec.conversion` of a CustomResourceDefinition. With no webhook, only `apiVersion` is rewritten. */
export function conversionOf(clientConfig?: ClientConfig): object {
  if (!clientConfig) return { strategy: "None" };
  return { strategy: "Webhook", webhook: { clientConfig, conversionReviewVersions: ["v1"] } };
}

/** Points a definition at a conversion webhook, or at none, and waits until the apiserver obeys. */
export async function storeConversion(
  cluster: ClusterClient,
  crd: string,
  clientConfig?: ClientConfig,
): Promise<void> {
  const path = `${DEFINITIONS_PATH}/${encodeURIComponent(crd)}`;
  const before = await cluster.request<Definition>("GET", path);
  if (before.status === 404 && !clientConfig) return;
  if (!before.ok) {
    throw new LabError(
      `A converting hook names the definition "${crd}": ${before.message}`,
      "Put the CustomResourceDefinition in setup.yaml, beside the webhook file.",
    );
  }
  const { group, names, versions } = before.body.spec;
  const set = (values: Record<string, unknown>): Promise<unknown> =>
    cluster.expect("PATCH", path, {
      headers: { "content-type": "application/json-patch+json" },
      query: { fieldManager: PROBE_MANAGER },
      body: Object.entries(values).map(([path, value]) => ({ op: "add", path, value })),
    });

  // A conversion has no status. A passing category, written with it, shows in discovery once it is known.
  const marker = `hooklab-${randomBytes(4).toString("hex")}`;
  const categories = names.categories ?? [];
  const discovery = `/apis/${group}/${versions.find(({ served }) => served)?.name}`;
  const awaitMarker = (isShown: boolean): Promise<boolean> =>
    poll(
      async () => JSON.stringify((await cluster.request("GET", discovery)).body).includes(marker) === isShown,
      {
        timeoutMs: 30_000,
        onTimeout: () =>
          new LabError(`The apiserver does not serve "${crd}".`, "Check that a version has `served: true`."),
      },
    );
  await set({
    "/spec/conversion": conversionOf(clientConfig),
    "/spec/names/categories": [...categories, marker],
  });
  await awaitMarker(true);
  await set({ "/spec/names/categories": categories });
  // Each change replaces the resource's storage, which fails a request that has begun on the old one.
  await awaitMarker(false);
}
