import type { HookSpec } from "../authoring/hook-spec.js";
import type { Backend } from "../server/backend.js";
import type { CallEvent } from "../session/events.js";

/** What replay needs of a backend. A running lab can offer it too. */
export type ReplayTarget = Pick<Backend, "hooks" | "call" | "setup" | "folders">;

export interface Served {
  target: ReplayTarget;
  hook: HookSpec;
  /** Why a twin would not be called for this request, if it would not. */
  exclude?(call: CallEvent): string | undefined;
}

export type RecordedHook = Pick<CallEvent, "kind" | "hook" | "path">;

/** Today's hook with the recorded one's name, or else with its path. */
export function findNamesake(recorded: RecordedHook, served: readonly Served[]): Served | undefined {
  return (
    served.find(({ hook }) => hook.kind === recorded.kind && hook.name === recorded.hook) ??
    served.find(({ hook }) => hook.kind === recorded.kind && hook.path === recorded.path)
  );
}

export function servedBy(targets: readonly ReplayTarget[]): Served[] {
  return targets.flatMap((target) => target.hooks.map((hook) => ({ target, hook })));
}
