import { isDeepStrictEqual } from "node:util";
import { awaitBootstrap } from "../cluster/bootstrap.js";
import type { ClusterClient } from "../cluster/client.js";
import { discoverResources } from "../cluster/discovery.js";
import {
  ADMISSION_KINDS,
  type AdmissionKind,
  configurationOf,
  type Webhook,
  type WebhookConfiguration,
  webhookOf,
} from "./configurations.js";
import { applyGuard, type Guard } from "./guard.js";
import { type Catalog, ruleCovers } from "./rules.js";
import { settle } from "./settle.js";
import { storeConfiguration } from "./store.js";
import { clientConfigOf, ofKind, type Target } from "./target.js";

export interface AdmissionOptions {
  metadata: WebhookConfiguration["metadata"];
  /** Set on a cluster that is not the lab's own. */
  guard?: Guard;
  /** Where probes are dry-run. */
  namespace?: string;
}

// A starting apiserver writes these, and exits if a webhook keeps it from doing so.
const BOOTSTRAP_RESOURCES = [
  { group: "rbac.authorization.k8s.io", resource: "clusterroles" },
  { group: "rbac.authorization.k8s.io", resource: "clusterrolebindings" },
  { group: "rbac.authorization.k8s.io", resource: "roles" },
  { group: "rbac.authorization.k8s.io", resource: "rolebindings" },
  { group: "scheduling.k8s.io", resource: "priorityclasses" },
  { group: "networking.k8s.io", resource: "servicecidrs" },
  { group: "", resource: "namespaces" },
];

export function admissionConfiguration(
  kind: AdmissionKind,
  targets: readonly Target[],
  catalog: Catalog,
  { metadata, guard }: AdmissionOptions,
): WebhookConfiguration {
  const webhooks = ofKind(targets, kind).map((target) =>
    webhookOf(target.hook, clientConfigOf(target), catalog),
  );
  return configurationOf(
    kind,
    metadata,
    guard ? webhooks.flatMap((one) => applyGuard(one, guard, catalog)) : webhooks,
  );
}

/** Registers admission hooks and waits until they are in effect. Kinds that equal `previous` are left alone. */
export async function registerAdmission(
  cluster: ClusterClient,
  targets: readonly Target[],
  options: AdmissionOptions,
  previous?: readonly Target[],
): Promise<void> {
  // Validating first, so that a new mutating hook cannot get in the way of its probe.
  const kinds = ADMISSION_KINDS.toReversed().filter(
    (kind) => !previous || !isDeepStrictEqual(ofKind(targets, kind), ofKind(previous, kind)),
  );
  if (kinds.length === 0) return;
  const catalog = { resources: await discoverResources(cluster), complete: true };
  const changes = kinds.map(
    (kind) => [kind, admissionConfiguration(kind, targets, catalog, options)] as const,
  );
  for (const [kind, configuration] of changes) {
    if (!options.guard && configuration.webhooks?.some(couldBlockBootstrap)) await awaitBootstrap(cluster);
    await storeConfiguration(cluster, kind, configuration);
    await settle(cluster, [kind], options);
  }
}

function couldBlockBootstrap({ rules = [] }: Webhook): boolean {
  return rules.some((rule) => BOOTSTRAP_RESOURCES.some((resource) => ruleCovers(rule, resource)));
}
