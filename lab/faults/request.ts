import type { HookSpec } from "../authoring/hook-spec.js";
import { LabError } from "../system/errors.js";
import { type Fault, type FaultName, type FaultOption, faultNamed } from "./table.js";

/** A fault as it is asked for. */
export interface FaultRequest {
  name: string;
  /** Only this hook. Otherwise every hook that the fault applies to. */
  hook?: string;
  /** Only the next call. */
  once?: boolean;
  /** Clears itself after this long. */
  forMs?: number;
  /** The share of calls that meet it, above 0 and up to 1. */
  rate?: number;
  /** Decides which calls those are. 1 by default. */
  seed?: number;
  /** For `latency`. */
  delayMs?: number;
}

export interface ActiveFault extends FaultRequest {
  name: FaultName;
  /** ISO 8601. */
  since: string;
}

/** What decides whether a fault can be injected. */
export interface FaultSite {
  hooks: readonly HookSpec[];
  isOwnCluster: boolean;
}

const LONGEST_MS = 86_400_000;

/** Checks what can be checked with no lab, and gives the fault. */
export function checkRequest({ name, hook, once, forMs, rate, seed, delayMs }: FaultRequest): Fault {
  const fault = faultNamed(name);
  const given: Record<FaultOption, unknown> = { hook, once: once || undefined, rate, delay: delayMs };
  for (const [option, value] of Object.entries(given) as [FaultOption, unknown][]) {
    if (value !== undefined && !fault.options.includes(option)) throw misplaced(fault, option);
  }
  if (once && rate !== undefined) throw new LabError("once and rate exclude each other.", "Choose one.");
  if (rate !== undefined && !(typeof rate === "number" && rate > 0 && rate <= 1)) {
    throw new LabError(`The rate ${rate} is not above 0 and at most 1.`, "For one call in five, write 0.2.");
  }
  if (seed !== undefined && rate === undefined) {
    throw new LabError("A seed has nothing to decide without a rate.", "Add a rate, such as 0.2.");
  }
  for (const ms of [forMs, delayMs]) {
    if (ms === undefined || (typeof ms === "number" && ms > 0 && ms <= LONGEST_MS)) continue;
    if (typeof ms !== "number")
      throw new LabError(
        `The duration ${JSON.stringify(ms)} is not a number.`,
        "forMs and delayMs are in milliseconds.",
      );
    throw new LabError("A duration must be longer than zero and at most 24h.", "Write one such as 30s.");
  }
  return fault;
}

/** Why the fault cannot be injected here, if it cannot. */
export function findObstacle(fault: Fault, site: FaultSite, hookName?: string): LabError | undefined {
  const { name, kinds } = fault;
  if (name === "lockout") {
    if (site.isOwnCluster) return undefined;
    return new LabError(
      "lockout would stop every write on a cluster that is not the lab's own.",
      "Run `hooklab dev` without --context to try it.",
    );
  }
  const named = hookName === undefined ? site.hooks : site.hooks.filter((hook) => hook.name === hookName);
  if (named.length === 0) return missingHook(site.hooks, hookName);
  if (named.some(({ kind }) => kinds.includes(kind))) return undefined;
  const found = hookName === undefined ? "the lab has none" : `"${hookName}" is ${named[0]?.kind}`;
  return new LabError(
    `${name} needs a ${kinds.join(" or ")} hook, and ${found}.`,
    "`hooklab fault list` shows which faults apply to this lab.",
  );
}

/** The error for a lab that lacks the hook of this name, or any. */
export function missingHook(hooks: readonly HookSpec[], name?: string): LabError {
  if (hooks.length === 0) return new LabError("The lab serves no hook.", "Mend the code and save it.");
  return new LabError(
    `The lab has no hook named "${name}".`,
    `It has ${hooks.map((hook) => hook.name).join(", ")}.`,
  );
}

function misplaced({ name }: Fault, option: FaultOption): LabError {
  if (option === "delay") return new LabError(`${name} takes no delay.`, "Only latency does.");
  if (option === "hook") {
    const reason =
      name === "lockout" ? "brings a webhook of its own" : "acts on the port that all hooks share";
    return new LabError(`${name} ${reason}, so it cannot be aimed at one hook.`, "Leave out --hook.");
  }
  return new LabError(
    `${name} stops a call before the lab can count it, so --${option} does not apply.`,
    "Limit it in time instead, as with --for 10s.",
  );
}
