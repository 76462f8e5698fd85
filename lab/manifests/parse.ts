import { isObject } from "../authoring/json.js";
import { stringifyExactly } from "../authoring/large-integers.js";
import type { KubeObject, Manifest } from "../cluster/objects.js";
import type { Document } from "./document.js";
import { errorAt, type Place } from "./limits.js";
import { eachDocument } from "./yaml.js";

/** Ends the advice for a file that may be no manifest at all. */
export const LEAVE_OUT = "leave this file out.";

/** The Kubernetes objects in a text, with lists unpacked. `file` names the text in errors and results. */
export function parseManifests(text: string, file: string): Manifest[] {
  return [...eachManifest(text, file)];
}

/** As `parseManifests`, one object at a time. */
export function* eachManifest(text: string, file: string): Generator<Manifest> {
  for (const document of eachDocument(text, file)) yield* manifestsOf(document, file);
}

/** The object in a document, or the items of a list. */
export function manifestsOf({ value, line, itemLines }: Document, file: string): Iterable<Manifest> {
  return unpack(value, { file, line }, itemLines);
}

function* unpack(value: unknown, place: Place, itemLines: number[] = []): Generator<Manifest> {
  const object = checkObject(value, place);
  const items = listItems(object, place);
  if (!items) return yield { file: place.file, line: place.line, object };
  // The apiserver leaves the type off the items of a PodList and its like.
  const type =
    object.kind === "List" ? {} : { apiVersion: object.apiVersion, kind: object.kind.replace(/List$/, "") };
  for (const [index, item] of items.entries()) {
    const typed = isObject(item) && !item.kind ? { ...type, ...item } : item;
    yield* unpack(typed, { file: place.file, line: itemLines[index] ?? place.line });
  }
}

function listItems(object: KubeObject, place: Place): unknown[] | undefined {
  // kubectl unpacks whatever has `items`, whatever its kind.
  if (Array.isArray(object.items)) return object.items;
  if (object.kind !== "List" && !(object.kind.endsWith("List") && "items" in object)) return undefined;
  if (object.items == null) return [];
  throw errorAt(place, `\`items\` of this ${object.kind} is not a list`, "Start each item with `- `.");
}

function checkObject(value: unknown, place: Place): KubeObject {
  if (!isObject(value)) {
    throw errorAt(
      place,
      `expected a Kubernetes object, but found ${Array.isArray(value) ? "a list" : "a single value"}`,
      "Write objects with `apiVersion` and `kind`, and put `---` between them.",
    );
  }
  for (const field of ["kind", "apiVersion"]) {
    if (typeof value[field] === "string" && value[field]) continue;
    const misspelt = Object.keys(value).find(
      (key) => key !== field && key.toLowerCase() === field.toLowerCase(),
    );
    throw errorAt(
      place,
      `not a Kubernetes object: it has no \`${field}\``,
      misspelt ? `Spell \`${misspelt}\` as \`${field}\`.` : `Add \`${field}\`, or ${LEAVE_OUT}`,
    );
  }
  const { metadata } = value;
  if (metadata != null && !isObject(metadata)) {
    throw errorAt(
      place,
      "`metadata` is not a mapping",
      "Put `name:` on its own line, indented under `metadata:`.",
    );
  }
  for (const field of ["name", "generateName", "namespace"]) {
    const name = metadata?.[field];
    if (name == null || typeof name === "string") continue;
    throw errorAt(
      place,
      `\`metadata.${field}\` reads as ${stringifyExactly(name)}, not as text`,
      "Put it in quotes.",
    );
  }
  return value as KubeObject;
}
