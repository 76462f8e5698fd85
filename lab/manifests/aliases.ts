import { isObject } from "../authoring/json.js";
import { errorAt, MAX_ALIAS_GROWTH, MAX_DEPTH, type Place, tooDeep } from "./limits.js";

// No YAML text can hold this unescaped, so it cannot be mistaken for a user's key.
const MERGE_MARK = "\0<<\uffff";
let marks = 0;

/** Stands in for an unquoted `<<` until `expandAliases`, because js-yaml merges in another order than kubectl. */
export function markMerge(): string {
  return MERGE_MARK + marks++;
}

/** A copy that shares no value with itself, with `<<` applied. Refuses a document that explodes. */
export function expandAliases(document: unknown, textLength: number, place: Place): unknown {
  let budget = textLength * 8 + MAX_ALIAS_GROWTH;

  function spend(characters: number): void {
    // Eight is about what the smallest value takes as JSON, with its key.
    budget -= characters + 8;
    if (budget >= 0) return;
    throw errorAt(
      place,
      `aliases add more than ${MAX_ALIAS_GROWTH / 1024 / 1024} MiB to this document`,
      "Remove aliases that repeat other aliases.",
    );
  }

  function mergedEntries(value: unknown): [string, unknown][] {
    // Of several sources the first wins, so it is written last.
    const sources = Array.isArray(value) ? value.toReversed() : [value];
    if (sources.every(isObject)) return sources.flatMap((source) => Object.entries(source));
    throw errorAt(
      place,
      "`<<` is given something other than mappings",
      "Write `<<: *name` or `<<: [*a, *b]`.",
    );
  }

  function copy(value: unknown, depth: number): unknown {
    if (depth > MAX_DEPTH) throw tooDeep(place);
    spend(typeof value === "string" ? value.length : 0);
    if (Array.isArray(value)) return value.map((item) => copy(item, depth + 1));
    if (!isObject(value)) return typeof value === "string" && value.startsWith(MERGE_MARK) ? "<<" : value;
    return Object.fromEntries(
      Object.entries(value).flatMap(([key, item]): [string, unknown][] => {
        spend(key.length);
        const copied = copy(item, depth + 1);
        return key.startsWith(MERGE_MARK) ? mergedEntries(copied) : [[key, copied]];
      }),
    );
  }

  return copy(document, 0);
}
