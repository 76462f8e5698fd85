import type { ApiResource } from "../cluster/discovery.js";
import { type KubeObject, type Manifest, nameOf } from "../cluster/objects.js";

export type KnownResource = Pick<ApiResource, "group" | "version" | "resource"> &
  Partial<Pick<ApiResource, "aliases" | "subresources" | "namespaced">>;

interface DefinedVersion {
  name: string;
  served?: boolean;
  subresources?: object;
}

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
    .flatMap(({ object }) => resourcesOf(object));
  return [...builtIn, ...custom];
}

function resourcesOf(definition: KubeObject): KnownResource[] {
  const [resource = "", ...group] = nameOf(definition).split(".");
  const { versions = [] } = (definition.spec ?? {}) as { versions?: DefinedVersion[] };
  return versions
    .filter(({ served }) => served)
    .toSorted((a, b) => priorityOf(b.name) - priorityOf(a.name) || a.name.localeCompare(b.name))
    .map(({ name, subresources }) => ({
      group: group.join("."),
      version: name,
      resource,
      subresources: Object.keys(subresources ?? {}),
    }));
}

/** As the apiserver prefers versions: stable, beta, alpha, each with the highest number first, then the rest. */
function priorityOf(version: string): number {
  const [, major, stage, minor = 0] = /^v(\d+)(?:(alpha|beta)(\d+))?$/.exec(version) ?? [];
  if (major === undefined) return -1;
  return ["alpha", "beta", undefined].indexOf(stage) * 1e8 + Number(major) * 1e4 + Number(minor);
}
