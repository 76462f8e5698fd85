import { isDeepStrictEqual } from "node:util";
import { fieldsOf, isObject, shown, typeName } from "../authoring/json.js";

const NAME = /^[A-Za-z\d]([\w.-]{0,61}[A-Za-z\d])?$/;
const PREFIX = /^(?=.{1,253}$)[a-z\d]([a-z\d-]*[a-z\d])?(\.[a-z\d]([a-z\d-]*[a-z\d])?)*$/;
const MOST_ANNOTATION_BYTES = 256 * 1024;

/** Why the apiserver refuses the labels or annotations of a converted object, if it does. */
export function findMetadataProblem(converted: unknown, original: unknown): string | undefined {
  for (const field of ["labels", "annotations"] as const) {
    const map = fieldsOf(converted)[field] ?? {};
    if (!isObject(map)) return `${field} is ${typeName(map)}`;
    // What the converter left as it was is not checked again.
    if (isDeepStrictEqual(map, fieldsOf(original)[field])) continue;
    let bytes = 0;
    for (const [key, value] of Object.entries(map)) {
      if (typeof value !== "string") return `${shown(key)} in ${field} is ${typeName(value)}, not text`;
      if (!isKey(field === "labels" ? key : key.toLowerCase()))
        return `${shown(key)} cannot be a key in ${field}`;
      if (field === "labels" && value && !NAME.test(value))
        return `${shown(value)} cannot be a label's value`;
      bytes += Buffer.byteLength(key + value);
    }
    if (field === "annotations" && bytes > MOST_ANNOTATION_BYTES) return "the annotations exceed 256 KiB";
  }
  return undefined;
}

function isKey(key: string): boolean {
  const slash = key.indexOf("/");
  return NAME.test(key.slice(slash + 1)) && (slash < 0 || PREFIX.test(key.slice(0, slash)));
}
