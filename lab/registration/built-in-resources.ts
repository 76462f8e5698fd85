import type { ApiResource } from "../cluster/discovery.js";
import type { Manifest } from "../cluster/objects.js";

export type KnownResource = Pick<ApiResource, "group" | "version" | "resource"> &
  Partial<Pick<ApiResource, "aliases" | "subresources" | "namespaced">>;

// A test holds this against the real apiserver's discovery.
const BUILT_IN: Record<string, string> = {
  "/v1":
    "bindings componentstatuses configmaps endpoints events limitranges namespaces nodes persistentvolumeclaims persistentvolumes pods podtemplates replicationcontrollers resourcequotas secrets serviceaccounts services",
  "admissionregistration.k8s.io/v1":
    "mutatingwebhookconfigurations validatingadmissionpolicies validatingadmissionpolicybindings validatingwebhookconfigurations",
  "apiextensions.k8s.io/v1": "customresourcedefinitions",
  "apiregistration.k8s.io/v1": "apiservices",
  "apps/v1": "controllerrevisions daemonsets deployments replicasets statefulsets",
  "authentication.k8s.io/v1": "selfsubjectreviews tokenreviews",
  "authorization.k8s.io/v1":
    "localsubjectaccessreviews selfsubjectaccessreviews selfsubjectrulesreviews subjectaccessreviews",
  "autoscaling/v2": "horizontalpodautoscalers",
  "batch/v1": "cronjobs jobs",
  "certificates.k8s.io/v1": "certificatesigningrequests",
  "coordination.k8s.io/v1": "leases",
  "discovery.k8s.io/v1": "endpointslices",
  "events.k8s.io/v1": "events",
  "flowcontrol.apiserver.k8s.io/v1": "flowschemas prioritylevelconfigurations",
  "networking.k8s.io/v1": "ingressclasses ingresses ipaddresses networkpolicies servicecidrs",
  "node.k8s.io/v1": "runtimeclasses",
  "policy/v1": "poddisruptionbudgets",
  "rbac.authorization.k8s.io/v1": "clusterrolebindings clusterroles rolebindings roles",
  "resource.k8s.io/v1": "deviceclasses resourceclaims resourceclaimtemplates resourceslices",
  "scheduling.k8s.io/v1": "priorityclasses",
  "storage.k8s.io/v1":
    "csidrivers csinodes csistoragecapacities storageclasses volumeattachments volumeattributesclasses",
};

/** What is known with no cluster to ask: the built-in resources, and those that `manifests` define. */
export function offlineResources(manifests: readonly Manifest[] = []): KnownResource[] {
  const builtIn = Object.entries(BUILT_IN).flatMap(([groupVersion, names]) => {
    const [group = "", version = ""] = groupVersion.split("/");
    return names.split(" ").map((resource) => ({ group, version, resource }));
  });
  const custom = manifests
    .filter(({ object }) => object.kind === "CustomResourceDefinition")
    .map(({ object }) => {
      const [resource = "", ...group] = (object.metadata?.name ?? "").split(".");
      return { group: group.join("."), version: "*", resource };
    });
  return [...builtIn, ...custom];
}
