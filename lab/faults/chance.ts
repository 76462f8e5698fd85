import { createHash } from "node:crypto";

/** The number at `index` in the seed's sequence, from 0 up to but not including 1. */
export function chance(seed: number, index: number): number {
  return createHash("sha256").update(`${seed}:${index}`).digest().readUInt32BE() / 2 ** 32;
}
