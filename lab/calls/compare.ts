import { isDeepStrictEqual } from "node:util";
import type { HookSpec } from "../authoring/hook-spec.js";
import { fieldsOf } from "../authoring/json.js";
import type { Reply, WireReview } from "../server/backend.js";
import type { CallEvent } from "../session/events.js";
import { describeCall } from "./describe.js";
import { applyPatch } from "./patches.js";
import { REDACTED } from "./redact.js";

export type Answer = Pick<CallEvent, "decision" | "message" | "warnings" | "patch" | "reply" | "failure">;

export interface Replayed {
  /**
   * `changed`: another decision, patch or converted object. `reworded`: only another message or warning.
   * `unreliable`: the code did not see what it saw then. `skipped`: there is nothing to compare.
   */
  result: "same" | "changed" | "reworded" | "unreliable" | "skipped";
  /** Why it is unreliable or skipped. */
  reason?: string;
  call: CallEvent;
  /** Today's answer, redacted. It is set only where it differs. */
  now?: Answer;
}

/** How today's reply stands to the recorded one. */
export function judge(call: CallEvent, hook: HookSpec, reply: Reply): Replayed {
  let result: Replayed["result"] = "same";
  let now: Answer | undefined;
  // Most replies are the recorded one again, and then need no closer look.
  if (reply.status !== call.status || reply.body.toString().trimEnd() !== JSON.stringify(call.reply)) {
    const described = describeCall({ hook, review: call.request as WireReview }, reply);
    const { decision, message, warnings, patch, failure } = described;
    const answer = { decision, message, warnings, patch, failure, reply: described.reply };
    result = compare(call, answer);
    if (result !== "same") now = answer;
  }
  if (call.redacted)
    return { result: "unreliable", reason: "secrets in the request were not recorded", call, now };
  return { result, call, now };
}

function compare(then: CallEvent, now: Answer): "same" | "changed" | "reworded" {
  // A handler that throws denies too, but that is not the same denial in other words.
  if (then.decision !== now.decision || !then.failure !== !now.failure) return "changed";
  if (!agrees(then.patch, now.patch) || then.kind === "converting") {
    // Two patches may differ in order or spelling and still have the same effect.
    if (!agrees(effectOf(then, then), effectOf(then, now))) return "changed";
  }
  return agrees([then.message, then.warnings], [now.message, now.warnings]) ? "same" : "reworded";
}

/** The object, or for a conversion the objects, that an answer to `call` leads to. */
export function effectOf(call: CallEvent, { patch = [], reply }: Answer): unknown {
  if (call.kind === "converting") return fieldsOf(fieldsOf(reply).response).convertedObjects;
  return applyPatch((call.request as WireReview).request?.object, patch).object;
}

/** Equality, except that what was redacted from the record may be anything. */
function agrees(recorded: unknown, current: unknown): boolean {
  if (isDeepStrictEqual(recorded, current)) return true;
  const pieces = (JSON.stringify(recorded) ?? "").split(REDACTED);
  const text = JSON.stringify(current) ?? "";
  let at = 0;
  for (const [index, piece] of pieces.entries()) {
    const found = text.indexOf(piece, at);
    // The gap must lie within one string, or it could swallow a real change.
    if (found < 0 || (index === 0 ? found > 0 : /(?<!\\)"/.test(text.slice(at, found)))) return false;
    at = found + piece.length;
  }
  return at === text.length;
}
