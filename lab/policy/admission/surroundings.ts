import type { ClusterClient } from "../../cluster/client.js";
import { type KubeObject, nameOf } from "../../cluster/objects.js";
import { Scopes } from "../check/scopes.js";
import { eachObject, inventoryOf, listableResources } from "../cluster-objects.js";
import type { Inventory } from "../inventory.js";
import { isNamespace } from "../match.js";

/** The other objects that a policy may look at. */
export interface Surroundings {
  inventory(kinds: readonly string[]): Promise<Inventory>;
  namespace(name: string): Promise<KubeObject | undefined>;
}

/** Read afresh for each request, so that an object made a moment ago counts. */
export function clusterSurroundings(cluster: ClusterClient, signal: AbortSignal): Surroundings {
  return {
    inventory: async (kinds) =>
      inventoryOf(eachObject(cluster, await listableResources(cluster), kinds, signal)),
    async namespace(name) {
      const { ok, body } = await cluster.request("GET", `/api/v1/namespaces/${encodeURIComponent(name)}`, {
        signal,
      });
      return ok ? body : undefined;
    },
  };
}

export function fixedSurroundings(objects: readonly KubeObject[]): Surroundings {
  const scopes = new Scopes("default");
  for (const object of objects) scopes.learn(object);
  const inventory = inventoryOf(objects.map((object) => scopes.place(object)));
  return {
    inventory: () => inventory,
    async namespace(name) {
      const found = objects.find((object) => isNamespace(object) && nameOf(object) === name);
      if (found) return found;
      throw new Error(`a policy needs Namespace "${name}": add it to setup.yaml beside the policies`);
    },
  };
}
