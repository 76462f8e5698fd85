import { type Copies, fieldsOf, isObject, type JsonObject } from "./json.js";
import { stringifyExactly } from "./large-integers.js";

export type PatchOperation =
  | { op: "add" | "replace"; path: string; value: unknown }
  | { op: "remove"; path: string }
  | { op: "move"; from: string; path: string };

interface Walk {
  /** Tells which item is which after the handler has moved them about. */
  copies: Copies;
  /** The way to the value in hand. It becomes a pointer only where something changed. */
  keys: (string | number)[];
  patch: PatchOperation[];
}

// Each move costs us and the apiserver a pass over the array. Past this many, sending it whole is cheaper.
const MOST_MOVES = 500;

/**
 * The JSON Patch from `before` to `after`. Libraries compare arrays index by index, which rewrites every
 * item after an insertion. This follows each item to its new place, so what was not edited is never sent.
 */
export function computePatch(before: unknown, after: unknown, copies: Copies = new Map()): PatchOperation[] {
  const walk: Walk = { copies, keys: [], patch: [] };
  compare(before, after, walk);
  return walk.patch;
}

function compare(before: unknown, edited: unknown, walk: Walk): void {
  const after = isObject(edited) && typeof edited.toJSON === "function" ? edited.toJSON() : edited;
  if (Array.isArray(before) && Array.isArray(after)) compareArrays(before, after, walk);
  else if (isObject(before) && isObject(after)) compareObjects(before, after, walk);
  else if (before !== after) walk.patch.push({ op: "replace", path: pointer(walk), value: after ?? null });
}

function compareMember(key: string | number, before: unknown, after: unknown, walk: Walk): void {
  if (before === after) return;
  walk.keys.push(key);
  compare(before, after, walk);
  walk.keys.pop();
}

function compareObjects(before: JsonObject, after: JsonObject, walk: Walk): void {
  const keys = Object.keys(before);
  let kept = 0;
  for (const key of Object.keys(after)) {
    const value = after[key];
    if (!isSent(value)) continue;
    // Keys mostly keep their order, which spares the look-up.
    if (key === keys[kept] || Object.hasOwn(before, key)) {
      kept++;
      compareMember(key, before[key], value, walk);
    } else walk.patch.push({ op: "add", path: pointer(walk, key), value });
  }
  if (kept === keys.length) return;
  for (const key of keys) {
    if (!Object.hasOwn(after, key) || !isSent(after[key]))
      walk.patch.push({ op: "remove", path: pointer(walk, key) });
  }
}

function compareArrays(before: unknown[], after: unknown[], walk: Walk): void {
  const handedOut = walk.copies.get(before) ?? before;
  if (before.length === after.length && handedOut.every((item, index) => item === after[index])) {
    for (let index = 0; index < before.length; index++)
      compareMember(index, before[index], after[index], walk);
    return;
  }
  const start = walk.patch.length;
  const sources = traceItems(before, after, handedOut);
  const kept = new Set(sources);
  for (let index = before.length - 1; index >= 0; index--) {
    if (!kept.has(index)) walk.patch.push({ op: "remove", path: pointer(walk, index) });
  }
  // The kept items that are not yet in their final places, the next one last.
  const waiting = [...before.keys()].filter((index) => kept.has(index)).reverse();
  let moves = 0;
  for (const [index, source] of sources.entries()) {
    if (source === undefined) {
      walk.patch.push({ op: "add", path: pointer(walk, index), value: after[index] ?? null });
      continue;
    }
    const distance = waiting.length - 1 - waiting.lastIndexOf(source);
    waiting.splice(waiting.length - 1 - distance, 1);
    if (distance > 0) {
      if (++moves > MOST_MOVES) {
        walk.patch.splice(start, Number.POSITIVE_INFINITY, {
          op: "replace",
          path: pointer(walk),
          value: after,
        });
        return;
      }
      walk.patch.push({ op: "move", from: pointer(walk, index + distance), path: pointer(walk, index) });
    }
    compareMember(index, before[source], after[index], walk);
  }
}

/** For each item of `after`, the index in `before` of the item that it stems from. */
function traceItems(before: unknown[], after: unknown[], handedOut: unknown[]): (number | undefined)[] {
  const sources: (number | undefined)[] = Array.from(after, () => undefined);
  const taken = new Set<number>();
  const take = (index: number, source: number | undefined): void => {
    sources[index] = source;
    if (source !== undefined) taken.add(source);
  };
  const pairBy = (originals: unknown[], keyOf: (item: unknown) => unknown): void => {
    if (taken.size === Math.min(before.length, after.length)) return;
    const free = new Map<unknown, number[]>();
    for (let source = before.length - 1; source >= 0; source--) {
      const key = taken.has(source) ? undefined : keyOf(originals[source]);
      if (key !== undefined && !free.get(key)?.push(source)) free.set(key, [source]);
    }
    for (const [index, item] of after.entries()) {
      if (sources[index] === undefined) take(index, free.get(keyOf(item))?.pop());
    }
  };
  pairBy(handedOut, (item) => item);
  // Handlers also rebuild items, as with `map` and a spread. Then content is the evidence, and then the name.
  pairBy(before, (item) => (typeof item === "object" ? stringifyExactly(item) : undefined));
  pairBy(before, (item) => fieldsOf(item).name);
  // What is left stands for the item that followed the same neighbour, if that one is gone.
  for (let index = 0, next = 0; index < after.length; index++) {
    if (sources[index] === undefined && next < before.length && !taken.has(next)) take(index, next);
    next = (sources[index] ?? next - 1) + 1;
  }
  return sources;
}

/** JSON leaves out members that are undefined or functions. */
function isSent(value: unknown): boolean {
  return value !== undefined && typeof value !== "function";
}

function pointer({ keys }: Walk, ...more: Walk["keys"]): string {
  return [...keys, ...more]
    .map((key) => `/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`)
    .join("");
}
