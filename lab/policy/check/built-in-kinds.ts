import type { KubeObject } from "../../cluster/objects.js";
import { LabError } from "../../system/errors.js";
import { groupOf } from "../match.js";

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

// `*` stands for every kind of a group. A kustomization is no object of a cluster, so it gets no namespace.
const CLUSTER_KINDS: Record<string, string> = {
  "": "Namespace Node PersistentVolume",
  "admissionregistration.k8s.io": "*",
  "apiextensions.k8s.io": "*",
  "apiregistration.k8s.io": "*",
  "certificates.k8s.io": "CertificateSigningRequest ClusterTrustBundle",
  "constraints.gatekeeper.sh": "*",
  "flowcontrol.apiserver.k8s.io": "*",
  "kustomize.config.k8s.io": "*",
  "networking.k8s.io": "IngressClass IPAddress ServiceCIDR",
  "node.k8s.io": "RuntimeClass",
  policy: "PodSecurityPolicy",
  "rbac.authorization.k8s.io": "ClusterRole ClusterRoleBinding",
  "resource.k8s.io": "DeviceClass ResourceSlice",
  "scheduling.k8s.io": "PriorityClass",
  "storage.k8s.io": "CSIDriver CSINode StorageClass VolumeAttachment VolumeAttributesClass",
  "templates.gatekeeper.sh": "*",
};

const setOf = (table: Record<string, string>): Set<string> =>
  new Set(
    Object.entries(table).flatMap(([group, kinds]) => kinds.split(" ").map((kind) => `${group}/${kind}`)),
  );
const NAMESPACED = setOf(NAMESPACED_KINDS);
const CLUSTER = setOf(CLUSTER_KINDS);

/** Undefined for a kind that is not built in. */
export function isBuiltInNamespaced(group: string, kind: string): boolean | undefined {
  if (NAMESPACED.has(`${group}/${kind}`)) return true;
  return CLUSTER.has(`${group}/${kind}`) || CLUSTER.has(`${group}/*`) ? false : undefined;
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
