import type { KubeObject } from "../../cluster/objects.js";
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
