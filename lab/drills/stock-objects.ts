import { type KubeObject, nameOf } from "../cluster/objects.js";
import type { Lab } from "../session/lab.js";

const NAME = "hooklab-drill";
const MOST_NAMESPACES = 10;

const labels = { app: NAME };
const podSpec = { containers: [{ name: "app", image: "busybox" }] };
const template = { metadata: { labels }, spec: podSpec };

const NAMESPACED = [
  { apiVersion: "v1", kind: "Pod", spec: podSpec },
  { apiVersion: "apps/v1", kind: "Deployment", spec: { selector: { matchLabels: labels }, template } },
  { apiVersion: "v1", kind: "Service", spec: { ports: [{ port: 80 }] } },
  { apiVersion: "v1", kind: "ConfigMap" },
  { apiVersion: "v1", kind: "Secret" },
];

/** A write that hooks are seldom registered for. It shows that a lockout stops more than theirs. */
export const BYSTANDER: KubeObject = {
  apiVersion: "coordination.k8s.io/v1",
  kind: "Lease",
  metadata: { name: NAME },
};

/** Plain objects of the usual kinds, for a webhook that has no examples. */
export async function stockObjects(lab: Lab): Promise<{ name: string; object: KubeObject }[]> {
  const inNamespace = (namespace: string): KubeObject[] =>
    NAMESPACED.map((object) => ({ ...object, metadata: { name: NAME, namespace } }));
  const objects: KubeObject[] = [
    ...(await namespacesOf(lab)).flatMap(inNamespace),
    { apiVersion: "v1", kind: "Namespace", metadata: { name: NAME } },
  ];
  return objects.map((object) => ({
    name: [object.metadata?.namespace, object.kind].filter(Boolean).join("/"),
    object,
  }));
}

async function namespacesOf({ cluster, controlPlane, namespace }: Lab): Promise<string[]> {
  if (!controlPlane) return [namespace];
  const { items } = await cluster.expect<{ items: KubeObject[] }>("GET", "/api/v1/namespaces");
  return items
    .map(nameOf)
    .filter((name) => !name.startsWith("kube-"))
    .slice(0, MOST_NAMESPACES);
}
