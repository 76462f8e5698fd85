export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The members of a value that ought to be an object, and none if it is anything else. */
export function fieldsOf(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

/** Far beyond any real object, and well short of what would overflow the stack of a recursive walk. */
export const NESTING_LIMIT = 500;

export function isNestedDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((member) => isNestedDeeperThan(member, levels - 1));
}

/** For each array of an original, the copies that were made of its items. */
export type Copies = Map<unknown[], unknown[]>;

/** A deep copy, several times faster than `structuredClone`. */
export function copyJson<Value>(value: Value, copies?: Copies): Value {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) {
    const items = value.map((item) => copyJson(item, copies));
    copies?.set(value, items.slice());
    return items as Value;
  }
  const copy: JsonObject = {};
  for (const key of Object.keys(value)) {
    const member = copyJson((value as JsonObject)[key], copies);
    // Assigning to this one key would set the prototype.
    if (key === "__proto__")
      Object.defineProperty(copy, key, {
        value: member,
        writable: true,
        enumerable: true,
        configurable: true,
      });
    else copy[key] = member;
  }
  return copy as Value;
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
