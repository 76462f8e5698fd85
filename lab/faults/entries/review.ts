import { ADMISSION, ALWAYS_REFUSED, EVERY_KIND, FAILED_CALL, type FaultEntry, PER_CALL } from "../entry.js";

// TokenReview and SubjectAccessReview have no uid or response, and their kind is not checked.
const MALFORMED = {
  layer: "review",
  kinds: [...ADMISSION, "converting"],
  options: PER_CALL,
  outcomes: FAILED_CALL,
} as const;

export const REVIEW_FAULTS = {
  "wrong-uid": {
    ...MALFORMED,
    summary: "The reply carries another uid than the request",
    signature: 'expected response.uid="…", got "…"',
    cause: "The webhook makes up a uid, copies the object's `metadata.uid`, or replays a cached reply.",
    tell: "It fails at once, and never as `context deadline exceeded`. With `missing-uid` the text after `got` is empty.",
    fix: "Copy `request.uid` to `response.uid` in every reply, denials included.",
    toleratedByV1beta1: true,
  },
  "missing-uid": {
    ...MALFORMED,
    summary: "The reply has no uid",
    signature: 'expected response.uid="…", got ""',
    cause: "The webhook was written for v1beta1, which needed no uid, or an error path builds its own reply.",
    tell: "The text after `got` is empty. With `wrong-uid` it shows the uid that was sent.",
    fix: "Copy `request.uid` to `response.uid` in every reply, denials included.",
    toleratedByV1beta1: true,
  },
  "missing-response": {
    ...MALFORMED,
    summary: "The reply has no response member",
    signature: "webhook response was absent",
    cause: "The webhook sends the decision without the review around it, or echoes the request unchanged.",
    tell: "Post a review with curl: `allowed` is at the top level of the reply, or nowhere.",
    fix: "Reply with `{ apiVersion, kind, response: { uid, allowed } }`.",
  },
  "missing-kind": {
    ...MALFORMED,
    summary: "The reply has no kind",
    signature: "expected webhook response of …, got …Kind=",
    cause: "The reply is built from an empty struct or object, whose type fields nobody fills in.",
    tell: "The text after `got` shows the apiVersion and kind that arrived: nothing follows `Kind=`.",
    fix: "Copy `apiVersion` and `kind` from the request to the reply.",
    toleratedByV1beta1: true,
  },
  "handler-crash": {
    layer: "review",
    kinds: EVERY_KIND,
    options: PER_CALL,
    outcomes: ALWAYS_REFUSED,
    summary: "The handler throws, and the server answers with a denial",
    signature: "denied the request: the handler threw …",
    cause:
      "The handler meets input that it did not expect, such as a null `object` on DELETE. The server catches the exception and denies.",
    tell: "It is a well-formed denial with status code 500, so `failurePolicy: Ignore` does not cover it. An exception that nothing catches shows as `http-500` or `reset`.",
    fix: "Mend the line that the stack trace names, and keep the request that broke it as a test.",
  },
} satisfies Record<string, FaultEntry>;
