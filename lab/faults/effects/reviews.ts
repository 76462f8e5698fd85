import { randomUUID } from "node:crypto";
import { fieldsOf, type JsonObject } from "../../authoring/json.js";
import { failureReview } from "../../authoring/replies.js";
import { parseJson } from "../../calls/redact.js";
import type { Call } from "../../server/backend.js";
import type { CallEffect } from "../effect.js";

const CRASH = "the handler threw TypeError: Cannot read properties of undefined (reading 'metadata')";

/** Lets the real code decide, and then spoils its review. */
function spoiling(spoil: (review: JsonObject, call: Call) => object): CallEffect {
  return async ({ call }, next) => {
    const reply = await next();
    if (!reply) return undefined;
    const { apiVersion, kind, request } = call.review;
    // Code that gave no review has not allowed anything.
    const empty = { apiVersion, kind, response: { uid: request?.uid, allowed: false } };
    const review = { ...empty, ...fieldsOf(parseJson(reply.body.toString())) };
    return { status: 200, version: reply.version, body: JSON.stringify(spoil(review, call)) };
  };
}

/** Overwrites fields of the review's `response`. */
export function spoilingResponse(spoil: (response: JsonObject, call: Call) => object): CallEffect {
  return spoiling((review, call) => {
    const response = fieldsOf(review.response);
    return { ...review, response: { ...response, ...spoil(response, call) } };
  });
}

export const wrongUid: CallEffect = spoilingResponse(() => ({ uid: randomUUID() }));
export const missingUid: CallEffect = spoilingResponse(() => ({ uid: undefined }));
export const missingResponse: CallEffect = spoiling((review) => ({ ...review, response: undefined }));
export const missingKind: CallEffect = spoiling((review) => ({ ...review, kind: undefined }));

export const handlerCrash: CallEffect = async ({ call }, _next, { lab }) => ({
  status: 200,
  body: JSON.stringify(failureReview(call.hook, call.review, CRASH, { failOpen: lab.failOpen })),
  failure: { message: CRASH },
});
