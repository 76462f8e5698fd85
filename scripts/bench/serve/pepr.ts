import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { applyManifests } from "../../../lab/cluster/apply.js";
import { awaitBootstrap } from "../../../lab/cluster/bootstrap.js";
import { ControlPlane } from "../../../lab/cluster/control-plane.js";
import { kubeconfigFor } from "../../../lab/cluster/kubeconfig.js";
import type { KubeObject } from "../../../lab/cluster/objects.js";
import { cacheDirectory } from "../../../lab/programs/catalog.js";
import type { Teardown } from "../../../lab/system/teardown.js";
import type { Credentials } from "../../../pki/credentials.js";
import { INSTALL_ENVIRONMENT } from "../environment.js";

export const PEPR = "pepr@1.1.4";

// Pepr serves nothing until it has read its store from a cluster.
const STORE_OBJECTS: KubeObject[] = [
  { apiVersion: "v1", kind: "Namespace", metadata: { name: "pepr-system" } },
  {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "peprstores.pepr.dev" },
    spec: {
      group: "pepr.dev",
      scope: "Namespaced",
      names: { plural: "peprstores", kind: "PeprStore" },
      versions: [
        {
          name: "v1",
          served: true,
          storage: true,
          schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
        },
      ],
    },
  },
];

/** Installs Pepr into the user's cache, and gives it a disposable cluster. Returns its environment. */
export async function preparePepr(
  authority: Credentials,
  teardown: Teardown,
): Promise<Record<string, string>> {
  const folder = join(cacheDirectory(), `bench-${PEPR}`);
  if (!existsSync(join(folder, "node_modules/.package-lock.json"))) {
    mkdirSync(folder, { recursive: true });
    await execa(
      "npm",
      ["install", "--prefix", folder, "--ignore-scripts", "--omit=peer", "--no-audit", "--no-fund", PEPR],
      { env: INSTALL_ENVIRONMENT },
    );
  }
  const plane = await ControlPlane.launch({ authority });
  teardown.add(() => plane.stop());
  await awaitBootstrap(plane.cluster, plane.signal);
  await applyManifests(
    plane.cluster,
    STORE_OBJECTS.map((object) => ({ file: "Pepr's store", line: 1, object })),
  );
  const kubeconfig = join(plane.directory, "pepr.kubeconfig");
  writeFileSync(kubeconfig, JSON.stringify(kubeconfigFor(plane.access)), { mode: 0o600 });
  return { NODE_PATH: join(folder, "node_modules"), KUBECONFIG: kubeconfig, PEPR_API_PATH: "bench" };
}
