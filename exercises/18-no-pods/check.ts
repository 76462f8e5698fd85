import type { Deployment, ObjectOf } from "../../lab/authoring/index.js";
import { applyObject } from "../../lab/cluster/apply.js";
import type { ClusterClient } from "../../lab/cluster/client.js";
import { bare, cheat, type Examiner, exercise, memoryLimit, pod } from "../../lab/course/checking/index.js";
import { readManifests } from "../../lab/manifests/read.js";
import { LabError } from "../../lab/system/errors.js";
import { poll } from "../../lab/system/poll.js";

const APPS = "/apis/apps/v1/namespaces/tenant";
const REVISION = "deployment.kubernetes.io/revision";

/** The Pods of the newest ReplicaSet, once it has them all or has failed to make one. */
async function countPods(cluster: ClusterClient): Promise<number | undefined> {
  const { metadata, status } = await cluster.expect<Deployment>("GET", `${APPS}/deployments/shop`);
  if (status?.observedGeneration !== metadata.generation) return undefined;
  const { items } = await cluster.expect<{ items: ObjectOf<"replicasets.apps">[] }>(
    "GET",
    `${APPS}/replicasets`,
  );
  const newest = items.find(
    (set) => set.metadata.annotations?.[REVISION] === metadata.annotations?.[REVISION],
  );
  if (!newest?.spec?.replicas) return undefined;
  const { replicas = 0, conditions = [] } = newest.status ?? {};
  return replicas === 2 || conditions.some(({ type }) => type === "ReplicaFailure") ? replicas : undefined;
}

export default exercise({
  given: [memoryLimit],
  async check(exam: Examiner) {
    const { cluster } = exam.lab;
    const [manifest] = await readManifests([exam.path("deployment.yaml")]);
    exam.insist(manifest?.object.kind === "Deployment", "a Deployment in deployment.yaml", "there is none");
    const { metadata, spec } = manifest.object as unknown as Deployment;
    exam.sees("the Deployment", `${metadata?.namespace}/${metadata?.name}`, "tenant/shop");
    exam.sees("replicas", spec?.replicas, 2);
    const { initContainers, containers } = spec?.template?.spec ?? {};
    exam.sees(
      "containers",
      [initContainers ?? [], containers ?? []].flat().map(({ name }) => name),
      ["migrate", "web"],
    );
    await exam.denies("a Pod with no limit in tenant", pod([bare()], { namespace: "tenant" }));

    exam.about("the Deployment shop");
    const { ok, message } = await applyObject(cluster, manifest.object);
    exam.insist(ok, "accepted", `refused: ${message}`);
    const pods = await poll(() => countPods(cluster), {
      timeoutMs: 60_000,
      intervalMs: 20,
      onTimeout: () =>
        new LabError("The controllers have not acted on the Deployment.", "Press r to start again."),
    });
    exam.insist(pods === 2, "2 Pods", `it was accepted, and has ${pods} Pods`);
    exam.note("the Deployment shop: 2 Pods");
  },
  starterFails: /accepted, and has 0 Pods/,
  cheats: {
    "another namespace": cheat(/default\/shop/, ["deployment.yaml", "tenant", "default"]),
    "no init container": cheat(/happened containers: \["web"\]/, [
      "deployment.yaml",
      /initContainers:.*(?=containers:)/s,
      "",
    ]),
  },
});
