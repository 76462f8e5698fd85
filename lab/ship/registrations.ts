import { type HookSpec, isAdmissionSpec } from "../authoring/hook-spec.js";
import { fieldsOf } from "../authoring/json.js";
import type { KubeObject, Manifest } from "../cluster/objects.js";
import { offlineResources } from "../registration/built-in-resources.js";
import {
  ADMISSION_KINDS,
  type ClientConfig,
  configurationOf,
  webhookOf,
} from "../registration/configurations.js";
import { conversionOf } from "../registration/conversion.js";
import { requiring } from "../registration/guard.js";
import { LabError } from "../system/errors.js";
import { injectionAnnotation } from "./cert-manager.js";
import { SERVICE_PORT } from "./conventions.js";
import { labelsOf, type Release } from "./workload.js";

/** All that the exported objects are made from. */
export interface ExportPlan extends Release {
  hooks: HookSpec[];
  /** The objects of `setup.yaml`. Only the definitions that hooks convert are exported. */
  setup: Manifest[];
  /** Namespaces whose objects no admission hook is asked about. */
  exempt: string[];
  /** In base64. Without it, cert-manager issues the certificate and injects its CA. */
  caBundle?: string;
  serverArguments: string[];
}

// Each segment must be a DNS subdomain.
const SERVICE_PATH = /^(\/[a-z0-9]+((-+|\.)[a-z0-9]+)*)*\/?$/;

/** The webhook must never stand in the way of the cluster, of its certificate or of its own Pods. */
export function exemptNamespaces(own: string, others: readonly string[]): string[] {
  return [...new Set(["kube-system", "kube-node-lease", "cert-manager", own, ...others])];
}

export function serviceReference(
  plan: ExportPlan,
  { path }: Pick<HookSpec, "path">,
  port: number = SERVICE_PORT,
): ClientConfig {
  if (!SERVICE_PATH.test(path)) {
    throw new LabError(
      `The apiserver does not take the path "${path}" in a Service reference, as it does in a URL.`,
      "Use only lower-case letters, digits, hyphens and dots between the slashes.",
    );
  }
  return { service: { name: plan.name, namespace: plan.namespace, path, port }, caBundle: plan.caBundle };
}

export function webhookConfigurations(plan: ExportPlan, port?: number): KubeObject[] {
  const catalog = { resources: offlineResources(plan.setup), complete: false };
  const notExempt = { key: "kubernetes.io/metadata.name", operator: "NotIn", values: plan.exempt };
  const metadata = {
    // Configurations have no namespace, so theirs tells two installations apart.
    name: plan.name === plan.namespace ? plan.name : `${plan.name}.${plan.namespace}`,
    labels: labelsOf(plan),
    annotations: annotationsOf(plan),
  };
  return ADMISSION_KINDS.flatMap((kind) => {
    const webhooks = plan.hooks
      .filter(isAdmissionSpec)
      .filter((hook) => hook.kind === kind)
      .map((hook) => ({
        ...webhookOf(hook, serviceReference(plan, hook, port), catalog),
        namespaceSelector: requiring(hook.namespaceSelector, notExempt),
      }));
    return webhooks.length > 0 ? [configurationOf(kind, metadata, webhooks)] : [];
  });
}

/** Each converted CustomResourceDefinition, pointed at the Service. */
export function convertedDefinitions(plan: ExportPlan): KubeObject[] {
  return plan.hooks.flatMap((hook) => {
    if (hook.kind !== "converting") return [];
    const definition = plan.setup.findLast(
      ({ object }) => object.kind === "CustomResourceDefinition" && object.metadata?.name === hook.crd,
    )?.object;
    if (!definition) {
      throw new LabError(
        `Hook "${hook.name}" converts "${hook.crd}", whose definition is not in setup.yaml.`,
        "Put the CustomResourceDefinition in setup.yaml, beside the webhook file.",
      );
    }
    const annotations = { ...definition.metadata?.annotations, ...annotationsOf(plan) };
    return {
      ...definition,
      metadata: { ...definition.metadata, annotations },
      spec: { ...fieldsOf(definition.spec), conversion: conversionOf(serviceReference(plan, hook)) },
    };
  });
}

/** Authentication and authorization hooks: the apiserver learns of these from files, not from objects. */
export function fileConfiguredHooks({ hooks }: ExportPlan): HookSpec[] {
  return hooks.filter(({ kind }) => kind === "authenticating" || kind === "authorizing");
}

function annotationsOf(plan: ExportPlan): Record<string, string> | undefined {
  return plan.caBundle === undefined ? injectionAnnotation(plan) : undefined;
}
