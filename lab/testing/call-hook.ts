import { type AnswerOptions, answerJson, type Failure, type Review } from "../authoring/answer.js";
import { collectHooks } from "../authoring/collect.js";
import type { Hook } from "../authoring/hooks.js";
import { fieldsOf } from "../authoring/json.js";
import { parseExactly, stringifyExactly } from "../authoring/large-integers.js";
import type { PatchOperation } from "../authoring/patch.js";
import type { UserInfo } from "../authoring/requests.js";
import { findReviewProblem } from "../authoring/review-shape.js";
import type { KubernetesObject } from "../authoring/wire.js";
import { outcomeOf } from "../calls/outcome.js";
import { applyPatch, decodePatch } from "../calls/patches.js";
import { findReplyProblems } from "../calls/reply-problems.js";
import type { WireReview } from "../server/backend.js";
import type { Decision } from "../session/events.js";

export interface HookResult<Result = KubernetesObject> {
  decision: Decision;
  message?: string;
  warnings: string[];
  /** Empty unless a mutating hook changed something. */
  patch: PatchOperation[];
  /** The object after the patch, or the first converted object. Null where there is none. */
  object: Result;
  /** All converted objects. */
  objects: Result[];
  /** Whose the token is. */
  user?: UserInfo;
  /** Set when the handler threw or returned something unusable. */
  failure?: Failure;
  /** The review that would go back to the apiserver. */
  reply: Record<string, unknown>;
}

/** Answers a review with the code that the server uses, through JSON and back. No cluster is involved. */
export async function callHook<Result = KubernetesObject>(
  hooks: Hook | readonly Hook[],
  review: Review,
  options: AnswerOptions = {},
): Promise<HookResult<Result>> {
  const [hook, ...others] = collectHooks({ default: hooks }, "callHook()");
  if (!hook || others.length > 0) throw new TypeError("callHook() takes one hook: pick it out of the array.");
  const sent = stringifyExactly(review);
  const problem = findReviewProblem(hook.kind, review);
  if (problem) throw new TypeError(`callHook() cannot send this review to ${hook.name}: ${problem}.`);

  const { body, failure } = await answerJson(hook, sent, options);
  const reply = fieldsOf(parseExactly(body));
  const response = fieldsOf(reply.response);
  const patch = (decodePatch(response.patch) ?? []) as PatchOperation[];
  const objects = (response.convertedObjects ?? []) as Result[];
  const { decision, message, warnings = [] } = outcomeOf(hook.kind, reply, patch.length > 0);
  // A test must not pass on a reply that the apiserver would refuse, such as a renamed object.
  const [flaw] = findReplyProblems({ hook, review: review as WireReview }, 200, reply);
  return {
    decision: flaw ? "failed" : decision,
    message: flaw?.message ?? message,
    warnings,
    patch,
    object: objects[0] ?? applyPatch(JSON.parse(sent).request?.object ?? null, patch).object,
    objects,
    user: fieldsOf(reply.status).user as UserInfo | undefined,
    failure,
    reply,
  };
}
