import { isObject } from "../authoring/json.js";
import { stringifyExactly } from "../authoring/large-integers.js";
import { meantName } from "../manifests/spelling.js";

/** The part of an OpenAPI schema that decides defaults and types. */
export interface Schema {
  type?: string;
  description?: string;
  default?: unknown;
  enum?: readonly unknown[];
  required?: string[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
  "x-kubernetes-preserve-unknown-fields"?: boolean;
}

/** A copy with the schema's defaults filled in, as the apiserver does for a custom resource. */
export function withDefaults(value: unknown, schema: Schema | undefined): unknown {
  const given = value ?? schema?.default ?? value;
  if (Array.isArray(given)) return given.map((item) => withDefaults(item, schema?.items));
  if (!isObject(given) || !schema) return given;
  const names = new Set([...Object.keys(given), ...Object.keys(schema.properties ?? {})]);
  const entries = [...names].map((name) => [name, withDefaults(given[name], schemaOf(schema, name))]);
  return Object.fromEntries(entries.filter(([, item]) => item !== undefined));
}

/** The first way in which a value breaks its schema, as a sentence about `path`. */
export function findMismatch(value: unknown, schema: Schema | undefined, path: string): string | undefined {
  if (value == null || !isObject(schema as unknown) || !schema) return undefined;
  if (schema.type && !hasType(value, schema.type)) {
    return `\`${path}\` must be of type ${schema.type}, but is ${stringifyExactly(value)}`;
  }
  if (schema.enum && typeof value !== "object" && !schema.enum.includes(value)) {
    return `\`${path}\` must be one of ${schema.enum.join(", ")}, but is ${stringifyExactly(value)}`;
  }
  if (Array.isArray(value)) {
    return value.map((item, index) => findMismatch(item, schema.items, `${path}[${index}]`)).find(Boolean);
  }
  if (!isObject(value)) return undefined;
  const missing = schema.required?.find((name) => value[name] == null);
  if (missing) return `\`${path}.${missing}\` is required`;
  for (const [name, item] of Object.entries(value)) {
    const known = schemaOf(schema, name);
    if (!known && schema.additionalProperties === false) {
      return `\`${path}.${name}\` is not one of the fields ${Object.keys(schema.properties ?? {}).join(", ")}`;
    }
    const meant = !known && misspeltField(name, value, schema);
    if (meant) return `\`${path}.${name}\` is not a field: did you mean \`${meant}\`?`;
    const mismatch = findMismatch(item, known, `${path}.${name}`);
    if (mismatch) return mismatch;
  }
  return undefined;
}

/** Other fields are passed over, so a misspelt one would switch a rule or a test off in silence. */
function misspeltField(name: string, value: object, schema: Schema): string | undefined {
  if (schema.additionalProperties || schema["x-kubernetes-preserve-unknown-fields"]) return undefined;
  // A field with a default has been filled in by now, so it may have been missing too.
  const missing = Object.entries(schema.properties ?? {}).filter(
    ([field, inner]) => !Object.hasOwn(value, field) || inner?.default !== undefined,
  );
  return meantName(
    name,
    missing.map(([field]) => field),
  );
}

function schemaOf({ properties, additionalProperties }: Schema, name: string): Schema | undefined {
  if (properties && Object.hasOwn(properties, name)) return properties[name];
  return typeof additionalProperties === "object" ? additionalProperties : undefined;
}

function hasType(value: unknown, type: string): boolean {
  if (typeof value === "bigint") return type === "integer" || type === "number";
  if (type === "integer") return Number.isInteger(value);
  return type === (Array.isArray(value) ? "array" : typeof value);
}

export const TEXT: Schema = { type: "string" };
export const FLAG: Schema = { type: "boolean" };

export function listOf(items: Schema): Schema {
  return { type: "array", items };
}

export function mapOf(values: Schema): Schema {
  return { type: "object", additionalProperties: values };
}

/** An object that may hold other fields too. */
export function fields(properties: Record<string, Schema>, ...required: string[]): Schema {
  return { type: "object", properties, required };
}

/** An object in which a misspelt field is an error. */
export function onlyFields(properties: Record<string, Schema>, ...required: string[]): Schema {
  return { ...fields(properties, ...required), additionalProperties: false };
}
