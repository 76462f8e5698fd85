import { failureReview } from "../authoring/answer.js";
import { isAdmissionSpec } from "../authoring/hook-spec.js";
import type { Call, Reply } from "../server/backend.js";

/**
 * The reply when the program gave none. It is a failed call, so the hook's own failurePolicy decides,
 * as it would in a cluster. The apiserver quotes a 502's text to the client; a 503's it drops.
 */
export function unanswered(call: Call, message: string, failOpen: boolean): Reply {
  const failure = { message };
  if (failOpen && isAdmissionSpec(call.hook)) {
    return {
      status: 200,
      body: JSON.stringify(failureReview(call.hook, call.review, message, { failOpen })),
      failure,
    };
  }
  return { status: 502, body: message, headers: { "content-type": "text/plain; charset=utf-8" }, failure };
}
