import { createRequire } from "node:module";
import type * as Levenshtein from "fastest-levenshtein";

/** The name that `written` is a slip of the keyboard for, if there is one. */
export function meantName(written: string, names: readonly string[]): string | undefined {
  if (names.length === 0 || names.includes(written)) return undefined;
  // Loaded here, since most runs meet no unknown name.
  const { closest, distance }: typeof Levenshtein = createRequire(import.meta.url)("fastest-levenshtein");
  const nearest = closest(written, names);
  return distance(written, nearest) <= Math.min(2, written.length / 4) ? nearest : undefined;
}
