import type { HookSpec } from "../authoring/hook-spec.js";
import type { Backend } from "../server/backend.js";
import type { CallEvent } from "../session/events.js";

/** What replay needs of a backend. A running lab can offer it too. */
export type ReplayTarget = Pick<Backend, "hooks" | "call">;

export interface Served {
  target: ReplayTarget;
  hook: HookSpec;
}

type RecordedHook = Pick<CallEvent, "kind" | "hook" | "path">;

/** Today's hook with the recorded one's name, or else with its path. */
export function findNamesake(recorded: RecordedHook, served: readonly Served[]): Served | undefined {
  return (
    served.find(({ hook }) => hook.kind === recorded.kind && hook.name === recorded.hook) ??
    served.find(({ hook }) => hook.kind === recorded.kind && hook.path === recorded.path)
  );
}

/**
 * By kind, today's hook that answers for a recorded one of another name and path, as a Rego twin does.
 * There is one only where exactly one hook of that kind is left over on each side.
 */
export async function findTwins(
  calls: AsyncIterable<CallEvent> | Iterable<CallEvent>,
  served: readonly Served[],
): Promise<Map<string, Served>> {
  const recorded = new Map<string, RecordedHook>();
  for await (const { kind, hook, path } of calls)
    recorded.set(`${kind} ${hook} ${path}`, { kind, hook, path });
  const namesakes = [...recorded.values()].map((hook) => findNamesake(hook, served));
  const orphans = [...recorded.values()].filter((_, index) => !namesakes[index]);
  const twins = new Map<string, Served>();
  for (const { kind, hook: name } of orphans) {
    const [twin, ...rivals] = served.filter((one) => one.hook.kind === kind && !namesakes.includes(one));
    const isAlone = orphans.every((other) => other.kind !== kind || other.hook === name);
    if (twin && rivals.length === 0 && isAlone) twins.set(kind, twin);
  }
  return twins;
}

export function servedBy(targets: readonly ReplayTarget[]): Served[] {
  return targets.flatMap((target) => target.hooks.map((hook) => ({ target, hook })));
}
