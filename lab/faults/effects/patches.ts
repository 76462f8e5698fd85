import { fieldsOf, type JsonObject } from "../../authoring/json.js";
import type { Call } from "../../server/backend.js";
import type { CallEffect } from "../effect.js";
import { spoilingResponse } from "./reviews.js";

export const missingParent: CallEffect = unappliable((metadata) => {
  const absent = ["labels", "annotations"].find((map) => !metadata[map]) ?? "tags";
  return [{ op: "add", path: `/metadata/${absent}/team`, value: "platform" }];
});

export const unescapedSlash: CallEffect = unappliable(({ annotations }) => [
  ...(annotations ? [] : [{ op: "add", path: "/metadata/annotations", value: {} }]),
  { op: "add", path: "/metadata/annotations/example.com/team", value: "platform" },
]);

export const withoutType: CallEffect = spoilingResponse(({ patch }, call) => ({
  patch: patch || harmlessPatch(call),
  patchType: undefined,
}));

export const fromValidator: CallEffect = spoilingResponse((_response, call) => ({
  patch: harmlessPatch(call),
  patchType: "JSONPatch",
}));

/** The apiserver looks at a patch only when the request is allowed. This one then gets it refused. */
function unappliable(patchFor: (metadata: JsonObject) => object[]): CallEffect {
  return spoilingResponse((_response, call) => ({
    allowed: true,
    status: undefined,
    patchType: "JSONPatch",
    patch: encode(patchFor(fieldsOf(objectOf(call).metadata))),
  }));
}

/** It changes nothing, because a v1beta1 review would have it applied. */
function harmlessPatch(call: Call): string {
  return encode([{ op: "replace", path: "/kind", value: objectOf(call).kind }]);
}

function objectOf({ review }: Call): JsonObject {
  return fieldsOf(review.request?.object ?? review.request?.oldObject);
}

function encode(patch: object[]): string {
  return Buffer.from(JSON.stringify(patch)).toString("base64");
}
