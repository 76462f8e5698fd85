import { randomBytes } from "node:crypto";
import { applyManifests, createObject, deleteObject } from "../../cluster/apply.js";
import type { ClusterClient } from "../../cluster/client.js";
import type { KubeObject, Manifest } from "../../cluster/objects.js";
import { LabError } from "../../system/errors.js";
import { poll } from "../../system/poll.js";

const isAdmissionPolicy = ({ object }: Manifest): boolean =>
  object.kind.startsWith("ValidatingAdmissionPolicy");

/** Takes `old` out of effect and puts `next` into effect. */
export async function swapAdmissionPolicies(
  cluster: ClusterClient,
  old: readonly Manifest[],
  next: readonly Manifest[],
): Promise<void> {
  if (old.length + next.length === 0) return;
  for (const { object } of old.filter(isAdmissionPolicy)) await deleteObject(cluster, object);
  // Parameters go first, so that no policy stands in their way.
  await applyManifests(
    cluster,
    next.filter((manifest) => !isAdmissionPolicy(manifest)),
  );
  await applyManifests(cluster, next.filter(isAdmissionPolicy));
  await awaitEffect(cluster);
}

/** The apiserver recompiles its policies about once a second, in order. Once it obeys a new one, it knows all before. */
async function awaitEffect(cluster: ClusterClient): Promise<void> {
  const name = `hooklab-probe-${randomBytes(4).toString("hex")}`;
  const type = { apiVersion: "admissionregistration.k8s.io/v1", metadata: { name } };
  const rule = {
    apiGroups: [""],
    apiVersions: ["v1"],
    operations: ["CREATE"],
    resources: ["podtemplates"],
    resourceNames: [name],
  };
  // It only warns, because of several denials the apiserver reports one.
  const sentinel: KubeObject[] = [
    {
      ...type,
      kind: "ValidatingAdmissionPolicy",
      spec: { matchConstraints: { resourceRules: [rule] }, validations: [{ expression: "false" }] },
    },
    {
      ...type,
      kind: "ValidatingAdmissionPolicyBinding",
      spec: { policyName: name, validationActions: ["Warn"] },
    },
  ];
  const probe = {
    apiVersion: "v1",
    kind: "PodTemplate",
    metadata: { name },
    template: { spec: { containers: [{ name: "probe", image: "probe" }] } },
  };
  await applyManifests(
    cluster,
    sentinel.map((object) => ({ file: "(probe)", line: 1, object })),
  );
  await poll(
    async () =>
      (await createObject(cluster, probe, { dryRun: true })).warnings.some((text) => text.includes(name)),
    {
      timeoutMs: 30_000,
      intervalMs: 20,
      onTimeout: () =>
        new LabError(
          "The apiserver does not obey ValidatingAdmissionPolicies.",
          "Use Kubernetes 1.30 or newer.",
        ),
    },
  );
  for (const object of sentinel) await deleteObject(cluster, object);
}
