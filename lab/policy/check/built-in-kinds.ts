import type { KubeObject } from "../../cluster/objects.js";
import { LabError } from "../../system/errors.js";
import { groupOf } from "../match.js";

// With no cluster to ask, only built-in kinds are known to live in a namespace.
const NAMESPACED_KINDS: Record<string, string> = {
  "": "ConfigMap Endpoints Event LimitRange PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount",
  apps: "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet",
  autoscaling: "HorizontalPodAutoscaler",
  batch: "CronJob Job",
  "coordination.k8s.io": "Lease",
  "discovery.k8s.io": "EndpointSlice",
  "events.k8s.io": "Event",
  extensions: "DaemonSet Deployment Ingress NetworkPolicy ReplicaSet",
  "networking.k8s.io": "Ingress NetworkPolicy",
  policy: "PodDisruptionBudget",
  "rbac.authorization.k8s.io": "Role RoleBinding",
  "resource.k8s.io": "ResourceClaim ResourceClaimTemplate",
  "storage.k8s.io": "CSIStorageCapacity",
};

const NAMESPACED = new Set(
  Object.entries(NAMESPACED_KINDS).flatMap(([group, kinds]) =>
    kinds.split(" ").map((kind) => `${group}/${kind}`),
  ),
);

/** The object as `kubectl apply --namespace` would send it, so that check and admission agree. */
export function inNamespace(object: KubeObject, namespace: string): KubeObject {
  if (object.metadata?.namespace || !NAMESPACED.has(`${groupOf(object.apiVersion)}/${object.kind}`))
    return object;
  return { ...object, metadata: { ...object.metadata, namespace } };
}

const KIND = /^[A-Za-z][A-Za-z\d-]*$/;
const API_VERSION = /^(?:[a-z\d.-]+\/)?[a-z][a-z\d-]*$/;

/** No policy matches a misspelt type, so without this such an object would pass. */
export function expectPossibleType({ apiVersion, kind }: KubeObject): void {
  const group = groupOf(apiVersion);
  const isWellFormed = KIND.test(kind) && API_VERSION.test(apiVersion);
  if (isWellFormed && (NAMESPACED.has(`${group}/${kind}`) || !Object.hasOwn(NAMESPACED_KINDS, group))) return;
  const meant = [...NAMESPACED].find((known) => known.toLowerCase().endsWith(`/${kind.toLowerCase()}`));
  if (isWellFormed && !meant) return;
  const [rightGroup, rightKind] = meant?.split("/") ?? [];
  throw new LabError(
    `there is no kind ${JSON.stringify(kind)} in ${JSON.stringify(apiVersion)}`,
    meant
      ? `Write \`kind: ${rightKind}\` and an apiVersion such as ${rightGroup ? `${rightGroup}/` : ""}v1.`
      : "Check the spelling of `kind` and `apiVersion`.",
  );
}
