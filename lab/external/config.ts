import { resolve } from "node:path";
import { z } from "zod";
import { type HookSpec, isAdmissionSpec } from "../authoring/hook-spec.js";
import { type KubeObject, type Manifest, nameOf } from "../cluster/objects.js";
import { LabError } from "../system/errors.js";
import { type FileHook, hooksOfAuthorization } from "./apiserver-files.js";
import { check, placeOf } from "./shape.js";

/** What a program's own manifests ask the lab to register. */
export interface HookConfig {
  hooks: HookSpec[];
  /** The program's path for each hook's path on the lab. They differ only where hooks share one. */
  paths: Map<string, string>;
  crds: Manifest[];
  /** The kubeconfig-style files that were read. */
  kubeconfigs: string[];
  /** What was left out or changed, in words for the user. */
  notes: string[];
}

export const RENDER_FIRST =
  "Render a chart or a kustomization first: helm template CHART | hooklab dev --config - …";

const NAME_THE_KIND =
  "A kubeconfig-style file does not say what its webhook is for. Give it with --authentication-webhook or --authorization-webhook.";

const HOOK_KINDS: Record<string, "validating" | "mutating"> = {
  ValidatingWebhookConfiguration: "validating",
  MutatingWebhookConfiguration: "mutating",
};
const ADMISSION_VERSION = "admissionregistration.k8s.io/v1";
const KEPT_FIELDS = [
  "rules",
  "failurePolicy",
  "matchPolicy",
  "sideEffects",
  "reinvocationPolicy",
  "namespaceSelector",
  "objectSelector",
  "matchConditions",
  "admissionReviewVersions",
  "timeoutSeconds",
];

// The apiserver judges the kept fields at registration. It never sees a misspelt one, so that is refused here.
const clientConfig = z.object({
  url: z.url().nullish(),
  service: z.object({ path: z.string().startsWith("/").or(z.literal("")).nullish() }).nullish(),
});
const admissionConfiguration = z.object({
  webhooks: z
    .array(
      z.strictObject({
        ...Object.fromEntries(KEPT_FIELDS.map((field) => [field, z.unknown().optional()])),
        name: z.string().min(1),
        clientConfig,
        rules: z.array(z.looseObject({})).nullish(),
        timeoutSeconds: z.int().min(1).max(30).nullish(),
      }),
    )
    .nullish(),
});
const definition = z.looseObject({
  spec: z.looseObject({
    conversion: z
      .object({
        strategy: z.string().nullish(),
        webhook: z.object({ clientConfig: clientConfig.nullish() }).nullish(),
      })
      .nullish(),
  }),
});

/** Picks webhook configurations and CRDs out of what helm or kustomize printed. */
export function readHookConfig(
  manifests: readonly Manifest[],
  source: string,
  given: readonly FileHook[] = [],
): HookConfig {
  const config = emptyConfig();
  const fileHooks = [...given];
  const others: Manifest[] = [];
  const admission: Manifest[] = [];
  for (const manifest of manifests) {
    const { kind } = manifest.object;
    if (Object.hasOwn(HOOK_KINDS, kind)) admission.push(manifest);
    else if (kind === "CustomResourceDefinition") addDefinition(config, manifest);
    else if (kind === "AuthorizationConfiguration") fileHooks.push(...hooksOfAuthorization(manifest));
    else others.push(manifest);
  }
  for (const { spec, kubeconfig, notes } of fileHooks) {
    addHook(config, spec, spec.path, kubeconfig);
    config.kubeconfigs.push(resolve(kubeconfig.file));
    config.notes.push(...notes);
  }
  const skipped = others
    .filter(({ file }) => !config.kubeconfigs.includes(resolve(file)))
    .map(({ object }) => object);
  const hasKubeconfig = skipped.some(({ kind }) => kind === "Config");
  // The apiserver runs configurations in the order of their names, and the lab merges them into one.
  admission.sort((a, b) => Buffer.compare(Buffer.from(nameOf(a.object)), Buffer.from(nameOf(b.object))));
  const origins = new Set<string>();
  for (const manifest of admission) addAdmissionHooks(config, manifest, origins);
  if (config.hooks.length === 0) {
    throw new LabError(
      `${source} holds no webhook${skipped.length > 0 ? `, only ${listObjects(skipped)}` : ""}.`,
      hasKubeconfig
        ? NAME_THE_KIND
        : `Give --config a ValidatingWebhookConfiguration, a MutatingWebhookConfiguration, an AuthorizationConfiguration or a CRD with a conversion webhook. ${RENDER_FIRST}`,
    );
  }
  if (skipped.length > 0) config.notes.push(`Skipped in ${source}: ${listObjects(skipped)}.`);
  if (hasKubeconfig) config.notes.push(NAME_THE_KIND);
  return config;
}

export function emptyConfig(): HookConfig {
  return { hooks: [], paths: new Map(), crds: [], kubeconfigs: [], notes: [] };
}

function addAdmissionHooks(config: HookConfig, manifest: Manifest, origins: Set<string>): void {
  const { apiVersion, kind } = manifest.object;
  if (apiVersion !== ADMISSION_VERSION) {
    throw new LabError(
      `${placeOf(manifest)}: the apiserver does not serve ${kind} in ${apiVersion}.`,
      `Use apiVersion ${ADMISSION_VERSION}, and give each webhook sideEffects and admissionReviewVersions.`,
    );
  }
  for (const webhook of check(admissionConfiguration, manifest).webhooks ?? []) {
    const origin = `${kind}/${nameOf(manifest.object)}/${webhook.name}`;
    if (origins.has(origin)) throw definedTwice(manifest, webhook.name);
    origins.add(origin);
    const { clientConfig: target, ...fields } = webhook;
    const given = Object.entries(fields).filter(([, value]) => value != null);
    if (!webhook.rules?.length) config.notes.push(`${webhook.name} has no rules, so it is never called.`);
    const spec = { kind: HOOK_KINDS[kind], rules: [], ...Object.fromEntries(given) };
    addHook(config, spec as unknown as HookSpec, pathOf(target), manifest);
  }
}

function addDefinition(config: HookConfig, manifest: Manifest): void {
  const { conversion, ...spec } = check(definition, manifest).spec;
  // The lab points the conversion at itself when it registers the hook.
  config.crds.push({ ...manifest, object: { ...manifest.object, spec } });
  if (conversion?.strategy !== "Webhook") return;
  const crd = nameOf(manifest.object);
  addHook(
    config,
    { kind: "converting", name: crd, crd } as HookSpec,
    pathOf(conversion.webhook?.clientConfig),
    manifest,
  );
}

/** Kubernetes lets hooks share a path, and a name across configurations. The lab tells calls apart by both. */
function addHook(config: HookConfig, spec: HookSpec, programPath: string, manifest: Manifest): void {
  const isTaken = (name: string): boolean =>
    config.hooks.some((hook) => hook.kind === spec.kind && hook.name === name);
  const name = isTaken(spec.name) ? `${nameOf(manifest.object)}.${spec.name}` : spec.name;
  if (isTaken(name) || (name !== spec.name && !isAdmissionSpec(spec)))
    throw definedTwice(manifest, spec.name);
  if (name !== spec.name)
    config.notes.push(`Two webhooks are named ${spec.name}; the second runs as ${name}.`);
  let path = programPath;
  while (config.paths.has(path)) path = `${path.replace(/\/$/, "")}/${name}`;
  config.paths.set(path, programPath);
  config.hooks.push({ ...spec, name, path });
}

function definedTwice(manifest: Manifest, name: string): LabError {
  return new LabError(`${placeOf(manifest)}: the webhook ${name} is defined twice.`, "Remove one of them.");
}

function pathOf(target: z.infer<typeof clientConfig> | null | undefined): string {
  return target?.service?.path || (target?.url ? new URL(target.url).pathname : "/");
}

function listObjects(objects: readonly KubeObject[]): string {
  const names = new Map<string, string[]>();
  for (const object of objects) {
    if (!names.get(object.kind)?.push(nameOf(object))) names.set(object.kind, [nameOf(object)]);
  }
  return [...names]
    .map(([kind, all]) => (all.length > 1 ? `${kind} (${all.length})` : `${kind} ${all[0]}`.trim()))
    .join(", ");
}
