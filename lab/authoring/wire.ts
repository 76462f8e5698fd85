import type { V1ObjectMeta } from "@kubernetes/client-node";

/** A model of `@kubernetes/client-node` as it travels: times are text and fields have their JSON names. */
export type Wire<Model> = unknown extends Model
  ? unknown
  : Model extends Date
    ? string
    : Model extends readonly (infer Item)[]
      ? Wire<Item>[]
      : Model extends object
        ? { [Field in keyof Model as WireName<Field, Model>]: Wire<Model[Field]> }
        : Model;

type WireName<Field, Model> = Field extends `_${infer Reserved}`
  ? Reserved
  : Field extends `x_kubernetes_${string}`
    ? Dashed<Field>
    : [Field, "x_kubernetes_list_type"] extends ["ref" | "schema", keyof Model]
      ? `$${Field & string}`
      : Field;

type Dashed<Name> = Name extends `${infer Head}_${infer Tail}` ? `${Head}-${Dashed<Tail>}` : Name;

export type Metadata = Wire<V1ObjectMeta>;

/** The fields that every object in a review has, around the fields of its own kind. */
export type KubernetesObject<Fields = Record<string, unknown>, Kind extends string = string> = {
  apiVersion: string;
  kind: Kind;
  metadata: Metadata;
} & Fields;
