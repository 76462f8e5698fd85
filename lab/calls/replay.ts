import type { HookSpec } from "../authoring/hook-spec.js";
import type { Backend, Reply, WireReview } from "../server/backend.js";
import type { CallEvent } from "../session/events.js";
import { describeError } from "../system/errors.js";
import { judge, type Replayed } from "./compare.js";

/** What replay needs of a backend. A running lab can offer it too. */
export type ReplayTarget = Pick<Backend, "hooks" | "call">;

// Enough to keep the backend's process busy while this one reads and compares.
const MOST_IN_FLIGHT = 64;
const MOST_BYTES_IN_FLIGHT = 4 * 2 ** 20;
// The longest that an apiserver waits for any webhook.
const TIMEOUT_SECONDS = 30;

/** Replays calls in order, several at a time, and yields the results in that order. */
export async function* replayCalls(
  calls: AsyncIterable<CallEvent>,
  targets: readonly ReplayTarget[],
): AsyncGenerator<Replayed> {
  const inFlight: Started[] = [];
  let bytes = 0;
  for await (const call of calls) {
    const started = start(call, targets);
    inFlight.push(started);
    bytes += started.bytes;
    while (inFlight.length >= MOST_IN_FLIGHT || bytes > MOST_BYTES_IN_FLIGHT) {
      const oldest = inFlight.shift() as Started;
      bytes -= oldest.bytes;
      yield oldest.done;
    }
  }
  for (const { done } of inFlight) yield done;
}

/** Sends one recorded call to today's code and compares the answers. */
export function replayCall(call: CallEvent, targets: readonly ReplayTarget[]): Promise<Replayed> {
  return start(call, targets).done;
}

interface Started {
  bytes: number;
  done: Promise<Replayed>;
}

function start(call: CallEvent, targets: readonly ReplayTarget[]): Started {
  const unsent = (result: Replayed["result"], reason: string): Started => ({
    bytes: 0,
    done: Promise.resolve({ result, reason, call }),
  });
  if (call.fault) return unsent("skipped", `the fault ${call.fault} was injected`);
  if (call.status === 0) return unsent("skipped", "no reply was sent at the time");
  const served = findHook(targets, call, "name", call.hook) ?? findHook(targets, call, "path", call.path);
  if (!served) return unsent("skipped", `today's code has no ${call.kind} hook ${call.hook}`);
  // Sending the placeholder would count as a failed login with whoever checks tokens.
  if (call.kind === "authenticating") return unsent("unreliable", "the token was not recorded");

  const { target, hook } = served;
  const review = withoutSideEffects(hook, call.request as WireReview);
  const body = Buffer.from(JSON.stringify(review));
  const caller = new AbortController();
  const seconds = hook.timeoutSeconds ?? TIMEOUT_SECONDS;
  const done = new Promise<Reply>((resolve) => {
    const fail = (message: string): void => resolve({ status: 0, body: "", failure: { message } });
    const timer = setTimeout(() => {
      fail(`no answer within ${seconds} s`);
      caller.abort();
    }, seconds * 1000);
    target
      .call({ hook, review, body, signal: caller.signal })
      .then(resolve, (error) => fail(describeError(error).message))
      .finally(() => clearTimeout(timer));
  }).then((reply) => judge(call, hook, reply));
  return { bytes: body.length, done };
}

function findHook(
  targets: readonly ReplayTarget[],
  { kind }: CallEvent,
  field: "name" | "path",
  value: string,
): { target: ReplayTarget; hook: HookSpec } | undefined {
  for (const target of targets) {
    const hook = target.hooks.find((candidate) => candidate.kind === kind && candidate[field] === value);
    if (hook) return { target, hook };
  }
  return undefined;
}

/** A hook that declares side effects has promised to skip them on a dry run. */
function withoutSideEffects(hook: HookSpec, review: WireReview): WireReview {
  if (!("sideEffects" in hook) || hook.sideEffects !== "NoneOnDryRun" || !review.request) return review;
  return { ...review, request: { ...review.request, dryRun: true } };
}
