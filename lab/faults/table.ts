import { LabError } from "../system/errors.js";
import { CONFIGURATION_FAULTS } from "./entries/configuration.js";
import { HTTP_FAULTS } from "./entries/http.js";
import { NETWORK_FAULTS } from "./entries/network.js";
import { PATCH_FAULTS } from "./entries/patch.js";
import { REVIEW_FAULTS } from "./entries/review.js";
import { TLS_FAULTS } from "./entries/tls.js";
import type { FaultEntry } from "./entry.js";

export { type FailurePolicy, type FaultOption, type Layer, OUTCOME_TEXT, type Outcome } from "./entry.js";

// Data only, because `explain` and `fault list` load it with no lab. `effects.ts` injects by these names.
const ENTRIES = {
  ...REVIEW_FAULTS,
  ...HTTP_FAULTS,
  ...NETWORK_FAULTS,
  ...TLS_FAULTS,
  ...PATCH_FAULTS,
  ...CONFIGURATION_FAULTS,
};

export type FaultName = keyof typeof ENTRIES;

export interface Fault extends FaultEntry {
  name: FaultName;
}

/** Every fault, layer by layer. */
export const FAULTS: readonly Fault[] = Object.entries(ENTRIES).map(([name, entry]) => ({
  name: name as FaultName,
  ...entry,
}));

export function isFaultName(name: string): name is FaultName {
  return Object.hasOwn(ENTRIES, name);
}

/** Throws for an unknown name, and suggests those that share a word with it. */
export function faultNamed(name: string): Fault {
  const wanted = String(name).toLowerCase().replaceAll("_", "-");
  const fault = FAULTS.find((known) => known.name === wanted);
  if (fault) return fault;
  const advice = suggestion(wanted, Object.keys(ENTRIES));
  throw new LabError(`There is no fault named "${name}".`, `${advice}\`hooklab fault list\` shows them all.`);
}

/** A question that offers the names which share a word with `wanted`, or nothing. */
export function suggestion(wanted: string, names: readonly string[]): string {
  const words = wanted
    .toLowerCase()
    .split(/\W+/)
    .filter((word) => word.length > 1);
  const near = names.filter((known) =>
    known.split("-").some((part) => words.some((word) => part.startsWith(word) || word.startsWith(part))),
  );
  return near.length > 0 ? `Did you mean ${near.join(" or ")}? ` : "";
}

/** Whether an error text holds the fault's signature: its fixed parts, in order. */
export function matchesSignature({ signature }: Pick<Fault, "signature">, text: string): boolean {
  if (signature === undefined) return false;
  let position = 0;
  return signature.split("…").every((part) => {
    const found = text.indexOf(part, position);
    position = found + part.length;
    return found >= 0;
  });
}

/** The other faults for which the apiserver prints the same text. */
export function lookalikesOf({ name, signature }: Fault): Fault[] {
  return FAULTS.filter((other) => other.name !== name && other.signature === signature);
}
