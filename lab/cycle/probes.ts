import { randomUUID } from "node:crypto";
import type { HookSpec } from "../authoring/hook-spec.js";
import { createObject } from "../cluster/apply.js";
import type { ClusterClient, ClusterResponse } from "../cluster/client.js";
import type { KubeObject } from "../cluster/objects.js";
import { readManifests } from "../manifests/read.js";
import { exampleFolders } from "../session/folders.js";
import { pastTokenCache } from "../trial/trial.js";

/** Makes the object of a request whose answer shows a hook's decision. */
export type Probe = () => KubeObject;

/** The resource of the hook that stands in where no example reaches the user's own. */
export const FALLBACK_RESOURCE = "podtemplates";

// The apiserver keeps a token's success for 10 s whatever its flags say, so each request brings a new one.
const freshToken: Probe = () => ({
  apiVersion: "authentication.k8s.io/v1",
  kind: "TokenReview",
  spec: { token: `hooklab-cycle-${randomUUID()}` },
});
const anyAccess: Probe = () => ({
  apiVersion: "authorization.k8s.io/v1",
  kind: "SubjectAccessReview",
  spec: { user: "hooklab-cycle", resourceAttributes: { verb: "get", resource: "pods" } },
});
const fallback: Probe = () => ({
  apiVersion: "v1",
  kind: "PodTemplate",
  metadata: { name: "hooklab-cycle" },
  template: { spec: { containers: [{ name: "app", image: "app" }] } },
});

/** Requests that may reach the hooks, the user's own examples first. */
export async function listProbes(folders: string[], hooks: readonly HookSpec[]): Promise<Probe[]> {
  const examples = await readManifests(exampleFolders([{ folders }]));
  const has = (kind: HookSpec["kind"]): boolean => hooks.some((hook) => hook.kind === kind);
  return [
    ...examples
      .filter(({ object }) => object.kind !== "TokenReview")
      .map(
        ({ object }) =>
          () =>
            object,
      ),
    ...(has("authenticating") ? [freshToken] : []),
    // A program may say nothing of its own about a token that it does not know.
    ...examples
      .filter(({ object }) => object.kind === "TokenReview")
      .map(
        ({ object }) =>
          () =>
            pastTokenCache(object, randomUUID()),
      ),
    ...(has("authorizing") ? [anyAccess] : []),
    fallback,
  ];
}

export function send(cluster: ClusterClient, probe: Probe): Promise<ClusterResponse> {
  return createObject(cluster, probe(), { dryRun: true });
}

/** All that the apiserver said, to look for a mark in. */
export function textOf({ body, warnings }: ClusterResponse): string {
  return JSON.stringify([body, warnings]);
}

/** An edit that breaks the program shows in the error too, and that is no decision. */
function isFailedCall(response: ClusterResponse): boolean {
  return /failed calling webhook|an error on the server \(/.test(textOf(response));
}

/** The first probe whose answer holds `mark`. */
export async function findProbe(
  cluster: ClusterClient,
  probes: Probe[],
  mark: string,
): Promise<Probe | undefined> {
  for (const probe of probes) {
    const response = await send(cluster, probe).catch(() => undefined);
    if (response && !isFailedCall(response) && textOf(response).includes(mark)) return probe;
  }
  return undefined;
}
