import { randomInt } from "node:crypto";
import type { ClusterClient, ClusterResponse } from "../../cluster/client.js";
import { isAdmitted } from "../../trial/verdict.js";
import type { CounterFeed, Counters } from "../counters.js";
import type { AdmissionHook } from "../registered.js";
import type { Sighting } from "./decide.js";
import { labelsOf, type PlannedRequest, sendDryRun } from "./request.js";

/** A way to see what the apiserver does with a dry run. */
export interface Observer {
  /** What its dry runs carry. */
  marks: { validating: number; mutating?: number };
  /** One sighting for each hook, in order. */
  observe(request: PlannedRequest): Promise<{ response: ClusterResponse; sightings: Sighting[] }>;
  close(): Promise<void>;
}

/**
 * For a cluster that is not ours to write to: one dry run, between two readings of the apiserver's
 * counters.
 */
export function watchCounters(
  cluster: ClusterClient,
  hooks: readonly AdmissionHook[],
  feed: CounterFeed,
): Observer {
  const mark = randomInt(1e6, 1e9);
  return {
    marks: { validating: mark },
    close: async () => undefined,
    async observe(request) {
      const response = await sendDryRun(cluster, request, mark);
      const change = await feed();
      const sightings = hooks.map((hook) => ({
        ...inferFromResponse(hook, hooks, request, response),
        ...(change && hasOwnName(hook, hooks) && inferFromCounters(hook, request, change)),
      }));
      return { response, sightings };
    },
  };
}

/** The hook that an error names, as having denied the request or failed. */
export function blamedHook(message: string, hooks: readonly AdmissionHook[]): AdmissionHook | undefined {
  const name = /(?:admission|failed calling) webhook "([^"]+)"/.exec(message)?.[1];
  const named = hooks.filter(({ webhook }) => webhook.name === name);
  return named.length === 1 ? named[0] : undefined;
}

/** The position of the hook's match condition that an error quotes, or -1. */
export function blamedCondition(message: string, { webhook }: AdmissionHook): number {
  return (webhook.matchConditions ?? []).findIndex(({ expression }) =>
    message.includes(`expression '${expression}' resulted in error`),
  );
}

export function isUnauthorized(message: string): boolean {
  return /^\S+ (?:"[^"]*" )?is forbidden: User ".*" cannot /.test(message);
}

function inferFromResponse(
  hook: AdmissionHook,
  hooks: readonly AdmissionHook[],
  { operation, subresource }: PlannedRequest,
  response: ClusterResponse,
): Sighting {
  if (isAdmitted(response)) {
    const isFinal = response.ok && hook.kind === "validating" && operation !== "DELETE" && !subresource;
    return { reached: true, labels: isFinal ? labelsOf(response.body) : undefined };
  }
  const blamed = blamedHook(response.message, hooks);
  if (blamed === hook) return { reached: true, called: true };
  // Validating webhooks are called all at once, and mutating ones in turn.
  if (blamed) return { reached: blamed.kind === "validating" || hooks.indexOf(hook) < hooks.indexOf(blamed) };
  const isEarly = /^namespaces ".*" not found/.test(response.message) || isUnauthorized(response.message);
  return isEarly ? { reached: false } : {};
}

/** Other people's requests move the counters too, so a rise counts only where ours was alone. */
function inferFromCounters(hook: AdmissionHook, { operation }: PlannedRequest, change: Counters): Sighting {
  // No pass at all may also mean that another replica of the apiserver took the request.
  if (change.passes(hook.kind, operation) <= 0) return {};
  const validations = change.passes("validating", operation);
  // A request that is mutated goes through the mutating plugin twice.
  const wasAlone = validations <= 1 && change.passes("mutating", operation) <= 1 + validations;
  if (change.of(hook, "called", operation) > 0)
    return { wasCounted: wasAlone, failedOpen: change.of(hook, "failedOpen") > 0 };
  const isItsCondition =
    wasAlone && hook.webhook.matchConditions?.length === 1 && change.of(hook, "excluded", operation) > 0;
  // Under Ignore, a condition that cannot be evaluated is counted as an exclusion too.
  return {
    called: false,
    conditions: isItsCondition ? [hook.webhook.failurePolicy === "Ignore" ? "not true" : "false"] : undefined,
  };
}

function hasOwnName(hook: AdmissionHook, hooks: readonly AdmissionHook[]): boolean {
  return !hooks.some(
    (other) => other !== hook && other.kind === hook.kind && other.webhook.name === hook.webhook.name,
  );
}
