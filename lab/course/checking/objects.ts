import { randomBytes } from "node:crypto";
import type { Container, PodSpec } from "../../authoring/index.js";
import type { KubeObject, ObjectMetadata } from "../../cluster/objects.js";

const IMAGE = "nginx:1.27";

/** A name that no solution can know. */
export function fresh(stem: string): string {
  return `${stem}-${randomBytes(3).toString("hex")}`;
}

/** A container with no resources. */
export function bare(fields: Partial<Container> = {}): Container {
  return { name: fresh("app"), image: IMAGE, ...fields };
}

/** A container with a memory limit. */
export function limited(fields: Partial<Container> = {}): Container {
  return bare({ resources: { limits: { memory: "64Mi" } }, ...fields });
}

/** In `campus`, which is labelled like `tenant` but appears on no page, unless `metadata` says otherwise. */
export function object(
  apiVersion: string,
  kind: string,
  metadata: ObjectMetadata = {},
  fields: object = {},
): KubeObject {
  return {
    apiVersion,
    kind,
    metadata: { name: fresh("check"), namespace: "campus", ...metadata },
    ...fields,
  };
}

export function pod(spec: Container[] | PodSpec, metadata?: ObjectMetadata): KubeObject {
  return object("v1", "Pod", metadata, { spec: Array.isArray(spec) ? { containers: spec } : spec });
}

export function workload(
  kind: "Deployment" | "StatefulSet",
  spec: PodSpec,
  metadata?: ObjectMetadata,
): KubeObject {
  const labels = { app: "check" };
  return object("apps/v1", kind, metadata, {
    spec: { replicas: 0, selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  });
}

export function configMap(metadata?: ObjectMetadata): KubeObject {
  return object("v1", "ConfigMap", metadata, { data: { colour: "green" } });
}

/** No kube-proxy runs here. The apiserver resolves this Service like any other, and reaches this machine. */
export function loopbackService(name: string, namespace: string): KubeObject {
  return object(
    "v1",
    "Service",
    { name, namespace },
    { spec: { type: "ExternalName", externalName: "127.0.0.1" } },
  );
}

/** RBAC that lets a group read these core resources everywhere. */
export function readAccess(group: string, resources: string[]): KubeObject[] {
  const apiGroup = "rbac.authorization.k8s.io";
  const name = `${group}-read`;
  const common = { apiVersion: `${apiGroup}/v1`, metadata: { name } };
  return [
    { ...common, kind: "ClusterRole", rules: [{ apiGroups: [""], resources, verbs: ["get", "list"] }] },
    {
      ...common,
      kind: "ClusterRoleBinding",
      roleRef: { apiGroup, kind: "ClusterRole", name },
      subjects: [{ apiGroup, kind: "Group", name: group }],
    },
  ];
}
