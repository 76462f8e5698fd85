import { posix } from "node:path";
import type { ApiserverSettings, ControlPlane } from "../cluster/control-plane.js";
import { kubeconfigFor } from "../cluster/kubeconfig.js";
import { formatYaml } from "../manifests/yaml.js";
import { timeoutSecondsOf } from "../runner/deadline.js";
import { LabError } from "../system/errors.js";
import { ofKind, type Target } from "./target.js";

export interface SettingsOptions {
  /** Where the apiserver will find the files. */
  directory: string;
  /** For the lab's own apiserver: caches off, and its controllers kept away from the hooks. */
  forLab: boolean;
  /** `v1` of the authorization file needs Kubernetes 1.32. */
  authorizationVersion?: "v1" | "v1beta1";
}

const NOT_A_CONTROLLER = {
  expression:
    "request.user != 'system:kube-controller-manager' && !request.user.startsWith('system:serviceaccount:kube-system:')",
};

/** Authentication and authorization hooks are no API objects: the apiserver reads them from files. */
export function apiserverSettingsFor(
  targets: readonly Target[],
  options: SettingsOptions,
): ApiserverSettings {
  const parts = [authenticationSettings(targets, options), authorizationSettings(targets, options)];
  return {
    files: Object.assign({}, ...parts.map(({ files }) => files)),
    flags: parts.flatMap(({ flags }) => flags),
  };
}

/** Points a lab's apiserver at these hooks, restarting it if they have changed. Says whether it did. */
export async function configureApiserver(plane: ControlPlane, targets: readonly Target[]): Promise<boolean> {
  const needsBeta = ofKind(targets, "authorizing").length > 0 && (await plane.minorVersion()) < 32;
  const authorizationVersion = needsBeta ? "v1beta1" : "v1";
  return plane.configure(
    apiserverSettingsFor(targets, { directory: plane.directory, forLab: true, authorizationVersion }),
  );
}

function authenticationSettings(
  targets: readonly Target[],
  { directory, forLab }: SettingsOptions,
): ApiserverSettings {
  const [target, second] = ofKind(targets, "authenticating");
  if (!target) return { files: {}, flags: [] };
  if (second) {
    throw new LabError(
      `The apiserver takes one authenticating hook, but there are "${target.hook.name}" and "${second.hook.name}".`,
      "Merge them into one that looks at the token's prefix.",
    );
  }
  const file = "authentication.kubeconfig";
  return {
    files: { [file]: kubeconfigText(target) },
    flags: [
      `--authentication-token-webhook-config-file=${posix.join(directory, file)}`,
      `--authentication-token-webhook-version=${target.hook.version ?? "v1"}`,
      ...(forLab ? ["--authentication-token-webhook-cache-ttl=0s"] : []),
    ],
  };
}

function authorizationSettings(targets: readonly Target[], options: SettingsOptions): ApiserverSettings {
  const { directory, forLab, authorizationVersion = "v1" } = options;
  const hooks = ofKind(targets, "authorizing");
  if (hooks.length === 0) return { files: {}, flags: [] };
  const files: Record<string, string> = {};
  const toAuthorizer = (target: (typeof hooks)[number]): object => {
    const { name, version = "v1", failurePolicy = "Deny", matchConditions = [] } = target.hook;
    const file = `authorization-${name}.kubeconfig`;
    files[file] = kubeconfigText(target);
    return {
      type: "Webhook",
      name,
      webhook: {
        timeout: `${timeoutSecondsOf(target.hook)}s`,
        // Zero would mean the default of five minutes, and the switches that turn caching off need 1.34.
        ...(forLab && { authorizedTTL: "1ns", unauthorizedTTL: "1ns" }),
        subjectAccessReviewVersion: version,
        matchConditionSubjectAccessReviewVersion: "v1",
        failurePolicy,
        connectionInfo: { type: "KubeConfigFile", kubeConfigFile: posix.join(directory, file) },
        matchConditions: forLab ? [NOT_A_CONTROLLER, ...matchConditions] : matchConditions,
      },
    };
  };
  // Before RBAC unless it asks otherwise, or a hook could never deny what a role allows.
  const authorizers = [
    ...(forLab ? [] : [{ type: "Node", name: "node" }]),
    ...hooks.filter(({ hook }) => !hook.afterRbac).map(toAuthorizer),
    { type: "RBAC", name: "rbac" },
    ...hooks.filter(({ hook }) => hook.afterRbac).map(toAuthorizer),
  ];
  files["authorization.yaml"] = "# Before Kubernetes 1.32, the version is v1beta1.\n".concat(
    formatYaml([
      {
        apiVersion: `apiserver.config.k8s.io/${authorizationVersion}`,
        kind: "AuthorizationConfiguration",
        authorizers,
      },
    ]),
  );
  return { files, flags: [`--authorization-config=${posix.join(directory, "authorization.yaml")}`] };
}

function kubeconfigText({ url, caBundle }: Target): string {
  return formatYaml([kubeconfigFor({ server: url, ca: caBundle })]);
}
