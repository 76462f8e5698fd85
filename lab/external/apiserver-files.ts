// No Kubernetes object configures an authentication or authorization webhook. The apiserver reads files.
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { z } from "zod";
import type { HookSpec } from "../authoring/hook-spec.js";
import { fieldsOf } from "../authoring/json.js";
import type { Manifest } from "../cluster/objects.js";
import { readText } from "../manifests/read.js";
import { parseYaml } from "../manifests/yaml.js";
import { parseDuration } from "../system/duration.js";
import { LabError } from "../system/errors.js";
import { check, placeOf } from "./shape.js";

/** The kubeconfig-style files that the apiserver's own flags would name. */
export interface WebhookFiles {
  authenticationWebhook?: string;
  authorizationWebhook?: string;
  reviewVersion?: "v1" | "v1beta1";
}

/** A hook with the program's own path, and the kubeconfig-style file that gave that path. */
export interface FileHook {
  spec: HookSpec;
  kubeconfig: Manifest;
  notes: string[];
}

// What the apiserver gives a webhook that it was told of by a flag.
const FLAG_TIMEOUT_SECONDS = 30;

const named = <Fields extends z.ZodRawShape>(fields: Fields) =>
  z.array(z.object({ name: z.string().nullish(), ...fields }));
const kubeconfigShape = z.object({
  clusters: named({ cluster: z.object({ server: z.url() }) }),
  contexts: named({ context: z.object({ cluster: z.string(), user: z.string().nullish() }) }),
  users: named({ user: z.looseObject({}).nullish() }).nullish(),
  "current-context": z.string().nullish(),
});
const webhookShape = z.strictObject({
  timeout: z.string().regex(/^(\d+(\.\d+)?(ms|s|m))+$/, "expected a duration such as 3s"),
  subjectAccessReviewVersion: z.enum(["v1", "v1beta1"]),
  failurePolicy: z.enum(["Deny", "NoOpinion"]),
  connectionInfo: z.strictObject({ type: z.literal("KubeConfigFile"), kubeConfigFile: z.string() }),
  matchConditions: z.array(z.strictObject({ expression: z.string() })).nullish(),
  matchConditionSubjectAccessReviewVersion: z.literal("v1").nullish(),
  // The lab turns caches off, so that a save shows at once.
  authorizedTTL: z.string().nullish(),
  unauthorizedTTL: z.string().nullish(),
  cacheAuthorizedRequests: z.boolean().nullish(),
  cacheUnauthorizedRequests: z.boolean().nullish(),
});
const authorizationShape = z.object({
  authorizers: z.array(
    z.discriminatedUnion("type", [
      z.strictObject({ type: z.literal("Webhook"), name: z.string().min(1), webhook: webhookShape }),
      z.object({ type: z.enum(["RBAC", "Node", "ABAC", "AlwaysAllow", "AlwaysDeny"]) }),
    ]),
  ),
});

export function hooksOfWebhookFiles(files: WebhookFiles): FileHook[] {
  const { authenticationWebhook: authn, authorizationWebhook: authz, reviewVersion } = files;
  const common = { path: "/", version: reviewVersion ?? "v1", timeoutSeconds: FLAG_TIMEOUT_SECONDS };
  const hooks: FileHook[] = [];
  if (authn) hooks.push(locate({ ...common, kind: "authenticating", name: "authentication" }, authn));
  if (authz) {
    hooks.push(
      locate({ ...common, kind: "authorizing", name: "authorization", failurePolicy: "NoOpinion" }, authz),
    );
  }
  if (reviewVersion === undefined) {
    hooks[0]?.notes.push(
      "Reviews are sent as v1. An apiserver whose flags name no version sends v1beta1: --review-version v1beta1 does the same.",
    );
  }
  return hooks;
}

/** The webhooks of an AuthorizationConfiguration, in its order. */
export function hooksOfAuthorization(manifest: Manifest): FileHook[] {
  const { authorizers } = check(authorizationShape, manifest);
  const rbacAt = authorizers.findIndex(({ type }) => type === "RBAC");
  const hooks = authorizers.flatMap((authorizer, index) => {
    if (authorizer.type !== "Webhook") return [];
    const { name, webhook } = authorizer;
    const spec: HookSpec = {
      kind: "authorizing",
      name,
      path: "/",
      version: webhook.subjectAccessReviewVersion,
      timeoutSeconds: Math.ceil(parseDuration(webhook.timeout) / 1000),
      failurePolicy: webhook.failurePolicy,
      matchConditions: webhook.matchConditions ?? [],
      afterRbac: rbacAt >= 0 && index > rbacAt,
    };
    return [locate(spec, findKubeconfig(webhook.connectionInfo.kubeConfigFile, manifest))];
  });
  const others = authorizers.map(({ type }) => type).filter((type) => !/^(Webhook|RBAC|Node)$/.test(type));
  if (others.length > 0) hooks[0]?.notes.push(`The lab leaves out the authorizer ${others.join(", ")}.`);
  if (rbacAt < 0) hooks[0]?.notes.push(`The lab asks RBAC last, though ${manifest.file} does not list it.`);
  return hooks;
}

/** The path is one on a control-plane node. On a workstation the two files usually lie side by side. */
function findKubeconfig(path: string, manifest: Manifest): string {
  const beside = join(dirname(manifest.file), basename(path));
  const found = [beside, path].find(existsSync);
  if (found) return found;
  throw new LabError(
    `${placeOf(manifest)}: the kubeConfigFile ${path} is not on this machine.`,
    `Save a copy as ${beside}. The lab needs only the path in its server URL.`,
  );
}

/** Gives the hook the path of the server in the file's current context. */
function locate(spec: HookSpec, file: string): FileHook {
  const [document] = parseYaml(readText(file), file);
  // These files often have no apiVersion or kind.
  const object = { apiVersion: "v1", kind: "Config", ...fieldsOf(document?.value) };
  const kubeconfig = { file, line: document?.line ?? 1, object };
  if (object.kind !== "Config") {
    throw new LabError(
      `${placeOf(kubeconfig)}: this is of kind ${object.kind}, not a kubeconfig-style webhook file.`,
      "Give it with --config.",
    );
  }
  const { clusters, contexts, users, "current-context": current } = check(kubeconfigShape, kubeconfig);
  const context = contexts.find(({ name }) => (name ?? "") === (current ?? ""))?.context;
  const server = clusters.find(({ name }) => name === context?.cluster)?.cluster.server;
  if (!context || !server) {
    throw new LabError(
      `${placeOf(kubeconfig)}: current-context leads to no cluster, so the webhook has no URL.`,
      "Set current-context to the name of a context, and that context's cluster to the name of a cluster.",
    );
  }
  const credentials = users?.find(({ name }) => name === context.user)?.user ?? {};
  const notes = Object.keys(credentials).length
    ? [`The lab does not present the credentials in ${file}, so the program must not ask for them.`]
    : [];
  return { spec: { ...spec, path: new URL(server).pathname }, kubeconfig, notes };
}
