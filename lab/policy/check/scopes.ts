import { isObject } from "../../authoring/json.js";
import type { KubeObject } from "../../cluster/objects.js";
import { groupOf } from "../match.js";
import { isBuiltInNamespaced } from "./built-in-kinds.js";

/** Which kinds live in a namespace. With no cluster to ask, that is known of built-in kinds and from CRDs. */
export class Scopes {
  readonly #custom = new Map<string, boolean>();

  /** `namespace` is for objects that name none. */
  constructor(readonly namespace: string) {}

  /** Takes note of a CRD, and ignores any other object. */
  learn({ apiVersion, kind, spec }: KubeObject): void {
    if (kind !== "CustomResourceDefinition" || groupOf(apiVersion) !== "apiextensions.k8s.io") return;
    if (!isObject(spec) || !isObject(spec.names)) return;
    const key = `${spec.group}/${spec.names.kind}`;
    // The first one holds, since a cluster lets no CRD change its scope.
    if (!this.#custom.has(key) && (spec.scope === "Namespaced" || spec.scope === "Cluster"))
      this.#custom.set(key, spec.scope === "Namespaced");
  }

  isNamespaced({ apiVersion, kind }: KubeObject): boolean | undefined {
    const group = groupOf(apiVersion);
    return isBuiltInNamespaced(group, kind) ?? this.#custom.get(`${group}/${kind}`);
  }

  /** Whether the object may or may not end up in a namespace. */
  isInDoubt(object: KubeObject): boolean {
    return !object.metadata?.namespace && this.isNamespaced(object) === undefined;
  }

  /** The object as admission sees it: kubectl gives it a namespace, or the apiserver takes one away. */
  place(object: KubeObject, whenInDoubt?: "namespaced"): KubeObject {
    const namesOne = Boolean(object.metadata?.namespace);
    const isNamespaced = this.isNamespaced(object) ?? (namesOne || whenInDoubt === "namespaced");
    if (isNamespaced === namesOne) return object;
    const { namespace: _, ...rest } = object.metadata ?? {};
    return { ...object, metadata: isNamespaced ? { ...rest, namespace: this.namespace } : rest };
  }
}
