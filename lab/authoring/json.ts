export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The members of a value that ought to be an object, and none if it is anything else. */
export function fieldsOf(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

/** A deep copy, several times faster than `structuredClone`. `origins` learns where array items came from. */
export function copyJson<Value>(value: Value, origins?: Map<unknown, unknown>): Value {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) {
    return value.map((item) => {
      const copy = copyJson(item, origins);
      if (copy !== item) origins?.set(copy, item);
      return copy;
    }) as Value;
  }
  // Spreading makes even `__proto__` an own key, after which assigning to it is harmless.
  const copy = { ...value };
  for (const key in copy) {
    const member = copy[key];
    if (typeof member === "object") copy[key] = copyJson(member, origins);
  }
  return copy;
}

/** A short account of a value for an error message. It never quotes content, which may be secret. */
export function typeName(value: unknown): string {
  if (value === undefined) return "nothing";
  if (value === null) return "null";
  if (Array.isArray(value)) return "an array";
  return typeof value === "object" ? "an object" : `a ${typeof value}`;
}

/** As `typeName`, for a protocol field, whose text may be quoted. */
export function shown(value: unknown): string {
  if (value === undefined) return "missing";
  return typeof value === "string" ? JSON.stringify(value.slice(0, 256)) : typeName(value);
}
