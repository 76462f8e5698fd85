import type { CauseEntry } from "./cause.js";

/** Replies that arrive and cannot be used. */
export const REPLY_CAUSES = {
  "empty-body": {
    signatures: ["0-length response with status code"],
    summary: "The reply has no body",
    tell: "The message gives the HTTP status. Some path through the handler returns without writing.",
    fix: "Write a review on every path, also when nothing changes.",
  },
  "broken-json": {
    signatures: ["json parse error: unexpected end of JSON input"],
    summary: "The reply is JSON that stops halfway",
    tell: "The HTTP message is whole, unlike with `truncated-body`: Content-Length counted characters, or the encoder failed.",
    fix: "Encode the whole review first, and count its length in bytes.",
  },
  "not-one-object": {
    signatures: [
      "json parse error: …after top-level value",
      "json parse error: json: cannot unmarshal array",
    ],
    summary: "The reply is not a single JSON object",
    tell: "It is an array, or more follows the review: often a handler goes on after it has written an error.",
    fix: "Write one review, and return.",
  },
  "double-encoded-json": {
    signatures: ["json parse error: json: cannot unmarshal string into Go value"],
    summary: "The review was JSON-encoded twice",
    tell: "The body starts with a quote. With `html-body` it starts with `<`.",
    fix: "Hand the framework the object, not a string made from it.",
  },
  "missing-api-version": {
    signatures: ["expected webhook response of …, got /, Kind="],
    summary: "The reply has no apiVersion",
    tell: "Nothing stands around the slash after `got`.",
    fix: "Copy `apiVersion` from the request.",
  },
  "wrong-review-version": {
    signatures: ["converting (…Review) to (…Review): unknown conversion"],
    summary: "The reply is in another version than the request",
    tell: "The message names the reply's version first. A token webhook is asked in v1beta1 unless `--authentication-token-webhook-version` says v1.",
    fix: "Answer in the request's `apiVersion`, or register only the version that the webhook speaks.",
  },
  "wrong-review-kind": {
    signatures: ['no kind "…" is registered for version', "converting (v1.Status) to ("],
    summary: "The reply's kind is not that of the review",
    tell: "The message quotes the kind that came back.",
    fix: "Copy `kind` from the request: a reply is an AdmissionReview too.",
  },
  "wrong-field-type": {
    signatures: [
      ...["AdmissionReview", "AdmissionResponse", "ConversionReview", "ConversionResponse", "Status"].map(
        (type) => `${type}.response`,
      ),
      ...[
        "TokenReview",
        "TokenReviewStatus",
        "UserInfo",
        "SubjectAccessReview",
        "SubjectAccessReviewStatus",
      ].map((type) => `${type}.status`),
    ].map((field) => `into Go struct field ${field}`),
    summary: "A field of the reply has the wrong JSON type",
    tell: "The message names the field, the type that came and the type that is needed.",
    fix: "Send that field in the type that the message ends with. Numbers and booleans take no quotes, and a uid is text.",
  },
  "patch-not-base64": {
    signatures: ["failed to call webhook: illegal base64 data", "AdmissionResponse.response.patch of type"],
    summary: "response.patch is not standard base64",
    tell: "If only some patches fail, the URL-safe alphabet was used or the padding dropped. If all do, it was not encoded.",
    fix: "Encode the JSON Patch with the standard alphabet, padded.",
  },
  "patch-type-without-patch": {
    signatures: ["webhook returned response.patchType but not response.patch"],
    summary: "The reply has a patchType but no patch",
    tell: "Only objects that need no change fail.",
    fix: "Leave out `patchType` when there is no patch.",
  },
  "unsupported-patch-type": {
    signatures: ["unsupported patch type"],
    summary: "patchType is not JSONPatch",
    tell: "The message quotes what came, often a media type.",
    fix: 'Send an RFC 6902 patch with `patchType: "JSONPatch"`.',
  },
  "patch-not-array": {
    signatures: ["received undecodable patch"],
    summary: "The patch is not a JSON array",
    tell: "Decode `response.patch`: it holds one operation, a merge patch or the whole object.",
    fix: "Send an array of operations, even for one.",
  },
  "patch-does-not-apply": {
    signatures: [
      ...["add", "remove", "replace", "move", "copy", "test"].map((op) => `error in ${op} for path`),
      "operation does not apply",
      "testing value … failed",
      "Internal error occurred: Unexpected kind:",
      "Unable to access invalid index",
    ],
    summary: "A mutating webhook's patch does not fit the object",
    tell: "The message names the operation or path, not the webhook: `hooklab why` lists the mutators. `failurePolicy: Ignore` does not cover it.",
    fix: "Use only JSON Patch's six operations, on paths that this object has. Computing the patch by comparison ensures both.",
  },
  "patch-wrong-type": {
    signatures: ["json: cannot unmarshal", "quantities must match"].map(
      (words) => `Internal error occurred: ${words}`,
    ),
    summary: "A patch gives a field a value of the wrong type",
    tell: "The message names the field. The same mistake in the submitted object is a 400, not an internal error.",
    fix: "Patch in the field's own type: labels, annotations and ConfigMap data are text.",
  },
  "patch-on-delete": {
    signatures: ["attempted to modify the object, which is not supported for this operation"],
    summary: "A mutating webhook patches a DELETE",
    tell: "Only deletions fail. They carry `oldObject`, and `object` is null.",
    fix: "Take DELETE out of the rules, or allow it with no patch.",
  },
  "patch-changes-namespace": {
    signatures: ["the namespace of the provided object does not match the namespace sent on the request"],
    summary: "The object's namespace differs from the request's",
    tell: "If the manifest agrees with `-n`, a mutating webhook patched `metadata.namespace`.",
    fix: "Leave the namespace as it is: a webhook cannot move an object.",
  },
  "not-idempotent": {
    signatures: ["is invalid: …Duplicate value"],
    summary: "A mutating webhook adds the same item twice",
    tell: "The manifest has the item once or not at all. `hooklab try` gives each mutator its own output.",
    fix: "Look for the item before adding it: reinvocation and updates show a mutator its own work.",
  },
  "conversion-wrong-count": {
    signatures: ["conversion webhook for … objects, expected"],
    summary: "The converter returns another number of objects than it was given",
    tell: "The message gives both numbers.",
    fix: "Return every object in `convertedObjects`, in order, also those that need no change.",
  },
  "conversion-invalid-object": {
    signatures: ["conversion webhook for … returned invalid"],
    summary: "The converter changes an object's identity, or leaves its apiVersion",
    tell: "The end of the message names the field.",
    fix: "Set `apiVersion` to `desiredAPIVersion`, and keep kind, name, namespace and uid.",
  },
  "conversion-invalid-metadata": {
    signatures: ["conversion webhook for … returned invalid metadata"],
    summary: "The converter writes a label or annotation that is not valid",
    tell: "The end of the message names it. A field kept in an annotation is often left as a number or an object.",
    fix: "Write values as text, under valid keys, and keep annotations below 256 KiB in all.",
  },
  "conversion-no-result": {
    signatures: ["response.result.status was"],
    summary: "The converter's reply does not say Success",
    tell: "The message quotes the status that came.",
    fix: 'Send `result: { status: "Success" }`.',
  },
  "allowed-and-denied": {
    signatures: ["returned both allow and deny response"],
    summary: "The authorization webhook both allows and denies",
    tell: "Its reply has `status.allowed` and `status.denied` set to true.",
    fix: "Set one of the two, or neither for no opinion.",
  },
} satisfies Record<string, CauseEntry>;
