import type { AdmissionregistrationV1WebhookClientConfig, V1MutatingWebhook } from "@kubernetes/client-node";
import type { AdmissionSpec } from "../authoring/hook-spec.js";
import type { KubeObject, ObjectMetadata } from "../cluster/objects.js";
import { type Catalog, rulesOf } from "./rules.js";

export type AdmissionKind = AdmissionSpec["kind"];
export type ClientConfig = AdmissionregistrationV1WebhookClientConfig;

/** An entry of either kind of configuration: only `reinvocationPolicy` sets them apart. */
export type Webhook = V1MutatingWebhook;

export interface WebhookConfiguration extends KubeObject {
  metadata: ObjectMetadata & { name: string };
  webhooks?: Webhook[];
}

/** In the order in which the apiserver calls them. */
export const ADMISSION_KINDS: readonly AdmissionKind[] = ["mutating", "validating"];

export function configurationsPath(kind: AdmissionKind, name?: string): string {
  const collection = `/apis/admissionregistration.k8s.io/v1/${kind}webhookconfigurations`;
  return name === undefined ? collection : `${collection}/${encodeURIComponent(name)}`;
}

export function configurationOf(
  kind: AdmissionKind,
  metadata: WebhookConfiguration["metadata"],
  webhooks: Webhook[],
): WebhookConfiguration {
  return {
    apiVersion: "admissionregistration.k8s.io/v1",
    kind: kind === "mutating" ? "MutatingWebhookConfiguration" : "ValidatingWebhookConfiguration",
    metadata,
    webhooks,
  };
}

export function webhookOf(hook: AdmissionSpec, clientConfig: ClientConfig, catalog: Catalog): Webhook {
  return {
    name: hook.name,
    clientConfig,
    rules: rulesOf(hook, catalog),
    failurePolicy: hook.failurePolicy ?? "Fail",
    sideEffects: hook.sideEffects ?? "None",
    admissionReviewVersions: [...(hook.admissionReviewVersions ?? ["v1", "v1beta1"])],
    timeoutSeconds: hook.timeoutSeconds,
    matchPolicy: hook.matchPolicy,
    reinvocationPolicy: hook.reinvocationPolicy,
    namespaceSelector: hook.namespaceSelector,
    objectSelector: hook.objectSelector,
    matchConditions: hook.matchConditions,
  };
}
