import { parseDuration } from "../../system/duration.js";
import { LabError } from "../../system/errors.js";

const SHORTEST_MS = 100;
// A Node timer past 2³¹ ms, about 24 days, fires at once.
const LONGEST_MS = 24 * 86_400_000;

/** Reads the value of `--every`. */
export function parseInterval(text: string): number {
  const ms = parseDuration(text);
  if (ms >= SHORTEST_MS && ms <= LONGEST_MS) return ms;
  throw new LabError(`Cannot audit every ${text}.`, "Choose an interval from 100ms to 24d, such as 60s.");
}
