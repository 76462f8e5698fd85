import type { CallEvent, Decision } from "../session/events.js";

export const DECISIONS: readonly Decision[] = [
  "allowed",
  "denied",
  "patched",
  "authenticated",
  "rejected",
  "no-opinion",
  "converted",
  "failed",
];

/** A call must fit every field that is set. */
export interface CallFilter {
  id?: number;
  /** A hook's name or its path. */
  hook?: string;
  decision?: Decision;
  operation?: string;
  /** With or without its group: `deployments` or `deployments.apps`. */
  resource?: string;
  namespace?: string;
  name?: string;
  user?: string;
  /** Milliseconds since the epoch. */
  since?: number;
}

function matchesFilter(call: CallEvent, filter: CallFilter): boolean {
  const fits = <Value>(wanted: Value | undefined, ...actual: (Value | undefined)[]): boolean =>
    wanted === undefined || actual.includes(wanted);
  return (
    fits(filter.id, call.id) &&
    fits(filter.hook, call.hook, call.path) &&
    fits(filter.decision, call.decision) &&
    fits(filter.operation?.toUpperCase(), call.operation.toUpperCase()) &&
    fits(filter.resource, call.resource, call.resource?.replace(/\.[^/]*/, "")) &&
    fits(filter.namespace, call.namespace) &&
    fits(filter.name, call.name) &&
    fits(filter.user, call.user) &&
    (filter.since === undefined || Date.parse(call.time) >= filter.since)
  );
}

/** The calls that fit, or only the `last` of them. */
export async function* selectCalls(
  calls: AsyncIterable<CallEvent>,
  { last, ...filter }: CallFilter & { last?: number },
): AsyncGenerator<CallEvent> {
  const newest: CallEvent[] = [];
  let count = 0;
  for await (const call of calls) {
    if (!matchesFilter(call, filter)) continue;
    if (last === undefined) yield call;
    else newest[count++ % last] = call;
  }
  const oldest = count % (newest.length || 1);
  yield* [...newest.slice(oldest), ...newest.slice(0, oldest)];
}
