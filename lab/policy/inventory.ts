import { type KubeObject, nameOf } from "../cluster/objects.js";

type Tree = { [key: string]: Tree | KubeObject };

/** Gatekeeper's `data.inventory`: `cluster[apiVersion][kind][name]` and `namespace[namespace][apiVersion][kind][name]`. */
export class Inventory {
  readonly #tree: Tree = Object.create(null);

  add(object: KubeObject): void {
    const { apiVersion, kind, metadata } = object;
    const scope = metadata?.namespace ? ["namespace", metadata.namespace] : ["cluster"];
    let parent = this.#tree;
    for (const step of [...scope, apiVersion, kind]) {
      parent[step] ??= Object.create(null);
      parent = parent[step] as Tree;
    }
    parent[nameOf(object)] = object;
  }

  toJSON(): unknown {
    return this.#tree;
  }
}

export function coversKind(inventoryKinds: readonly string[], kind: string): boolean {
  return inventoryKinds.includes("*") || inventoryKinds.includes(kind);
}
