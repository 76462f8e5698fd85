import type { HookSpec } from "../authoring/hook-spec.js";
import { timeoutSecondsOf } from "../runner/deadline.js";
import type { Call, Reply, WireReview } from "../server/backend.js";
import type { CallEvent } from "../session/events.js";
import { describeError } from "../system/errors.js";
import { judge, type Replayed } from "./compare.js";
import { isUnanswered } from "./describe.js";
import { storedRequestOf } from "./log-line.js";
import { findNamesake, type ReplayTarget, type Served, servedBy } from "./pairing.js";

export interface ReplayOptions {
  /** Whether the code is a server that takes a connection for each call in flight. */
  isServer?: boolean;
  /** The same calls once more. It is asked for only if a recorded hook has no namesake today. */
  reread?(): AsyncIterable<CallEvent> | Iterable<CallEvent>;
  onTwin?(recordedName: string, twin: HookSpec): void;
}

// Enough to keep the backend's process busy while this one reads and compares.
const MOST_IN_FLIGHT = 96;
// Python's own server lets five connections wait, and drops the rest.
const MOST_CONNECTIONS = 4;
// A call's timeout runs while it queues behind others, so fewer are sent at once to a slow handler.
const SLOW_MS = 200;
const MOST_BYTES_IN_FLIGHT = 4 * 2 ** 20;

/** Replays calls in order, several at a time, and yields the results in that order. */
export async function* replayCalls(
  calls: AsyncIterable<CallEvent>,
  targets: readonly ReplayTarget[],
  { isServer, reread, onTwin }: ReplayOptions = {},
): AsyncGenerator<Replayed> {
  const served = servedBy(targets);
  let twins: Map<string, Served> | undefined;
  const announced = new Set<Served>();
  const inFlight: Started[] = [];
  let bytes = 0;
  let room = 1;
  for await (const call of calls) {
    let answerer = findNamesake(call, served);
    if (!answerer && reread) {
      twins ??= await (await import("./twins.js")).findTwins(reread(), served);
      answerer = twins.get(call.kind);
      if (answerer && !announced.has(answerer)) onTwin?.(call.hook, answerer.hook);
      if (answerer) announced.add(answerer);
    }
    const started = start(call, answerer);
    inFlight.push(started);
    bytes += started.bytes;
    if (inFlight.length < room && bytes < MOST_BYTES_IN_FLIGHT) continue;
    // Half at a time, so that the next calls leave in one write.
    for (const oldest of inFlight.splice(0, Math.ceil(inFlight.length / 2))) {
      const replayed = await oldest.done;
      bytes -= oldest.bytes;
      if (oldest.bytes > 0)
        room =
          oldest.ms < SLOW_MS
            ? Math.min(room + 1, isServer ? MOST_CONNECTIONS : MOST_IN_FLIGHT)
            : Math.ceil(room / 2);
      yield replayed;
    }
  }
  for (const { done } of inFlight) yield done;
}

/** Sends one recorded call to today's code and compares the answers. */
export function replayCall(call: CallEvent, targets: readonly ReplayTarget[]): Promise<Replayed> {
  return start(call, findNamesake(call, servedBy(targets))).done;
}

interface Started {
  bytes: number;
  /** How long the backend took, once `done` has settled. */
  ms: number;
  done: Promise<Replayed>;
}

function start(call: CallEvent, served: Served | undefined): Started {
  const unsent = (result: Replayed["result"], reason: string): Started => ({
    bytes: 0,
    ms: 0,
    done: Promise.resolve({ result, reason, call }),
  });
  if (call.fault) return unsent("skipped", `the fault ${call.fault} was injected`);
  if (isUnanswered(call)) return unsent("skipped", "the code gave no reply at the time");
  if (!served) return unsent("skipped", `today's code has no ${call.kind} hook ${call.hook}`);
  const exclusion = served.exclude?.(call);
  if (exclusion) return unsent("skipped", exclusion);
  // Sending the placeholder would count as a failed login with whoever checks tokens.
  if (call.kind === "authenticating") return unsent("unreliable", "the token was not recorded");

  const { target, hook } = served;
  const resent = new ResentCall(hook, call);
  const startedAt = performance.now();
  const done = send(target, resent).then((reply) => {
    started.ms = performance.now() - startedAt;
    return judge(call, hook, reply);
  });
  const started: Started = { bytes: resent.body.length, ms: 0, done };
  return started;
}

/** Gives up as the apiserver would. It never rejects. */
function send(target: ReplayTarget, call: ResentCall): Promise<Reply> {
  return new Promise((resolve) => {
    const seconds = timeoutSecondsOf(call.hook);
    const settle = (reply: Reply): void => {
      clearTimeout(timer);
      resolve(reply);
    };
    const fail = (message: string): void => settle({ status: 0, body: "", failure: { message } });
    const timer = setTimeout(() => {
      fail(`no answer within ${seconds} s`);
      call.caller.abort();
    }, seconds * 1000);
    target.call(call).then(settle, (error) => fail(describeError(error).message));
  });
}

/** Its review and signal are made on demand: each costs about as much as the call, and few backends ask. */
class ResentCall implements Call {
  readonly caller = new AbortController();
  readonly body: Buffer;
  /** A hook that declares side effects has promised to skip them on a dry run. */
  readonly #needsDryRun: boolean;

  constructor(
    readonly hook: HookSpec,
    private readonly recorded: CallEvent,
  ) {
    this.#needsDryRun = "sideEffects" in hook && hook.sideEffects === "NoneOnDryRun";
    const stored = this.#needsDryRun ? undefined : storedRequestOf(recorded);
    this.body = Buffer.from(stored ?? JSON.stringify(this.review));
  }

  get review(): WireReview {
    const review = this.recorded.request as WireReview;
    return this.#needsDryRun && review.request
      ? { ...review, request: { ...review.request, dryRun: true } }
      : review;
  }

  get signal(): AbortSignal {
    return this.caller.signal;
  }
}
