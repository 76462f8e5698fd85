import { createHook, executionAsyncResource } from "node:async_hooks";
import { answerJson } from "../../authoring/answer.js";
import type { Hook } from "../../authoring/hooks.js";
import type { Report } from "../protocol.js";
import { describeThrown, userStack } from "./problems.js";
import { report, reportSoon } from "./report.js";

const CALL = Symbol("call");
type Resource = { [CALL]?: number };

const unanswered = new Set<number>();
let announced: number | undefined;

/**
 * Tells the lab whose code runs, across awaits and timers. When the process then hangs or exits,
 * the lab fails that call alone and moves the others to a new process.
 */
export function traceCalls(): void {
  createHook({
    init(_id, _type, _trigger, resource: Resource): void {
      const call = currentCall();
      if (call !== undefined) resource[CALL] = call;
    },
    before(): void {
      const call = currentCall();
      if (call !== undefined && call !== announced && unanswered.has(call)) announce(call);
    },
  }).enable();
  process.on("unhandledRejection", (reason) => report({ type: "stray", failure: describeThrown(reason) }));
  process.on("uncaughtException", (error) =>
    report({ type: "stray", failure: describeThrown(error), id: currentCall() }),
  );
}

/** Answers in a turn of its own, so that a handler that never waits ends before the next begins. */
export function startCall(id: number, hook: Hook, review: string, failOpen: boolean): void {
  unanswered.add(id);
  setImmediate(async () => {
    (executionAsyncResource() as Resource)[CALL] = id;
    announce(id);
    const answered = await answerCall(id, hook, review, failOpen);
    unanswered.delete(id);
    (unanswered.size === 0 ? report : reportSoon)(answered);
  });
}

export async function answerCall(id: number, hook: Hook, review: string, failOpen: boolean): Promise<Report> {
  const { body, failure } = await answerJson(hook, review, { failOpen });
  return {
    type: "answered",
    id,
    body,
    failure: failure && { message: failure.message, stack: userStack(failure.stack) },
  };
}

function currentCall(): number | undefined {
  return (executionAsyncResource() as Resource)[CALL];
}

function announce(id: number): void {
  announced = id;
  report({ type: "running", id });
}
