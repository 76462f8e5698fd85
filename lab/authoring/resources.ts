import type * as k8s from "@kubernetes/client-node";
import type { KubernetesObject, Wire } from "./wire.js";

type Built<Model, Kind extends string> = KubernetesObject<
  Wire<Omit<Model, "apiVersion" | "kind" | "metadata">>,
  Kind
>;

/** The built-in resources that have types, by their full kubectl names. */
export interface Resources {
  pods: Built<k8s.V1Pod, "Pod">;
  podtemplates: Built<k8s.V1PodTemplate, "PodTemplate">;
  services: Built<k8s.V1Service, "Service">;
  endpoints: Built<k8s.V1Endpoints, "Endpoints">;
  configmaps: Built<k8s.V1ConfigMap, "ConfigMap">;
  secrets: Built<k8s.V1Secret, "Secret">;
  serviceaccounts: Built<k8s.V1ServiceAccount, "ServiceAccount">;
  namespaces: Built<k8s.V1Namespace, "Namespace">;
  nodes: Built<k8s.V1Node, "Node">;
  events: Built<k8s.CoreV1Event, "Event">;
  limitranges: Built<k8s.V1LimitRange, "LimitRange">;
  resourcequotas: Built<k8s.V1ResourceQuota, "ResourceQuota">;
  persistentvolumes: Built<k8s.V1PersistentVolume, "PersistentVolume">;
  persistentvolumeclaims: Built<k8s.V1PersistentVolumeClaim, "PersistentVolumeClaim">;
  replicationcontrollers: Built<k8s.V1ReplicationController, "ReplicationController">;
  "deployments.apps": Built<k8s.V1Deployment, "Deployment">;
  "statefulsets.apps": Built<k8s.V1StatefulSet, "StatefulSet">;
  "daemonsets.apps": Built<k8s.V1DaemonSet, "DaemonSet">;
  "replicasets.apps": Built<k8s.V1ReplicaSet, "ReplicaSet">;
  "controllerrevisions.apps": Built<k8s.V1ControllerRevision, "ControllerRevision">;
  "jobs.batch": Built<k8s.V1Job, "Job">;
  "cronjobs.batch": Built<k8s.V1CronJob, "CronJob">;
  "horizontalpodautoscalers.autoscaling": Built<k8s.V2HorizontalPodAutoscaler, "HorizontalPodAutoscaler">;
  "poddisruptionbudgets.policy": Built<k8s.V1PodDisruptionBudget, "PodDisruptionBudget">;
  "ingresses.networking.k8s.io": Built<k8s.V1Ingress, "Ingress">;
  "ingressclasses.networking.k8s.io": Built<k8s.V1IngressClass, "IngressClass">;
  "networkpolicies.networking.k8s.io": Built<k8s.V1NetworkPolicy, "NetworkPolicy">;
  "endpointslices.discovery.k8s.io": Built<k8s.V1EndpointSlice, "EndpointSlice">;
  "roles.rbac.authorization.k8s.io": Built<k8s.V1Role, "Role">;
  "rolebindings.rbac.authorization.k8s.io": Built<k8s.V1RoleBinding, "RoleBinding">;
  "clusterroles.rbac.authorization.k8s.io": Built<k8s.V1ClusterRole, "ClusterRole">;
  "clusterrolebindings.rbac.authorization.k8s.io": Built<k8s.V1ClusterRoleBinding, "ClusterRoleBinding">;
  "storageclasses.storage.k8s.io": Built<k8s.V1StorageClass, "StorageClass">;
  "csidrivers.storage.k8s.io": Built<k8s.V1CSIDriver, "CSIDriver">;
  "volumeattachments.storage.k8s.io": Built<k8s.V1VolumeAttachment, "VolumeAttachment">;
  "priorityclasses.scheduling.k8s.io": Built<k8s.V1PriorityClass, "PriorityClass">;
  "runtimeclasses.node.k8s.io": Built<k8s.V1RuntimeClass, "RuntimeClass">;
  "leases.coordination.k8s.io": Built<k8s.V1Lease, "Lease">;
  "certificatesigningrequests.certificates.k8s.io": Built<
    k8s.V1CertificateSigningRequest,
    "CertificateSigningRequest"
  >;
  "customresourcedefinitions.apiextensions.k8s.io": Built<
    k8s.V1CustomResourceDefinition,
    "CustomResourceDefinition"
  >;
}

export type Pod = Resources["pods"];
export type Deployment = Resources["deployments.apps"];
export type PodSpec = Wire<k8s.V1PodSpec>;
export type Container = Wire<k8s.V1Container>;
export type Volume = Wire<k8s.V1Volume>;
export type VolumeMount = Wire<k8s.V1VolumeMount>;

interface StreamOptions<Kind> {
  apiVersion: string;
  kind: Kind;
  container?: string;
  stdin?: boolean;
  stdout?: boolean;
  stderr?: boolean;
  tty?: boolean;
}

/** Subresources that are only ever connected to. Their `object` holds options and has no metadata. */
export interface Connections {
  exec: StreamOptions<"PodExecOptions"> & { command: string[] };
  attach: StreamOptions<"PodAttachOptions">;
  portforward: { apiVersion: string; kind: "PodPortForwardOptions"; ports?: number[] };
  proxy: { apiVersion: string; kind: `${"Pod" | "Service" | "Node"}ProxyOptions`; path?: string };
}

/** Subresources whose `object` is not their parent. */
interface Subresources extends Connections {
  scale: Built<k8s.V1Scale, "Scale">;
  eviction: Built<k8s.V1Eviction, "Eviction">;
  binding: Built<k8s.V1Binding, "Binding">;
  token: Built<k8s.AuthenticationV1TokenRequest, "TokenRequest">;
}

/** The name of a resource, carrying the type of its objects. `customResource` makes one. */
export type CustomResource<Fields> = string & { readonly fields: Fields };

/** The `object` of a request for a resource that is spelled as for kubectl. */
export type ObjectOf<Name> =
  Name extends CustomResource<infer Fields>
    ? KubernetesObject<Fields>
    : Name extends `${infer Parent}/${infer Subresource}`
      ? Subresource extends keyof Subresources
        ? Subresources[Subresource]
        : Subresource extends "*"
          ? ObjectOf<Parent> | Subresources[keyof Subresources]
          : ObjectOf<Parent>
      : [FullName<Name>] extends [never]
        ? KubernetesObject
        : Resources[FullName<Name>];

/** `deployments` and `deployments.v1.apps` both mean `deployments.apps`. */
type FullName<Name> = Name extends keyof Resources
  ? Name
  : Name extends `${infer Plural}.v1.${infer Group}`
    ? Exclude<Extract<keyof Resources, `${Plural}.${Group}`>, `${string}.autoscaling`>
    : string extends Name
      ? never
      : Extract<keyof Resources, `${Name & string}.${string}`>;
