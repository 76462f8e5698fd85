import { isTextList } from "../authoring/check-verdict.js";
import { fieldsOf, isObject, type JsonObject, shown, typeName } from "../authoring/json.js";
import type { Call } from "../server/backend.js";
import type { Problem } from "../system/errors.js";
import { conversionProblems } from "./conversion-problems.js";
import { decodePatch } from "./patches.js";

type Asked = Pick<Call, "hook" | "review">;

const BASE64 = /^[A-Za-z0-9+/\r\n]*={0,2}[\r\n]*$/;

/** Why the apiserver will count this reply as a failed call. `body` is undefined when it is not JSON. */
export function findReplyProblems(call: Asked, status: number, body: unknown): Problem[] {
  // client-go takes 200 to 206 for success.
  if (status < 200 || status > 206) return [statusProblem(call, status)];
  if (!isObject(body)) {
    const what = body === undefined ? "is empty or not JSON" : `is ${typeName(body)}`;
    return [{ message: `the reply ${what}`, fix: `Answer with a JSON object of kind ${call.review.kind}.` }];
  }
  const { kind } = call.hook;
  if (kind === "authenticating" || kind === "authorizing") return [...statusReviewProblems(call, body)];
  return [...responseReviewProblems(call, body)];
}

function statusProblem({ hook }: Asked, status: number): Problem {
  if (status === 404) {
    return {
      message: "the reply has HTTP status 404, so the server has no route for this call",
      fix: "Serve POST at the path in the configuration. The apiserver adds a query, such as ?timeout=10s.",
    };
  }
  const refusals = {
    authenticating: "status.authenticated: false",
    authorizing: "status.denied: true",
    converting: 'response.result.status: "Failure"',
    validating: "response.allowed: false",
    mutating: "response.allowed: false",
  };
  return {
    message: `the reply has HTTP status ${status}, which the apiserver takes for an outage and not for a decision`,
    fix: `Answer 200 even to refuse, with ${refusals[hook.kind]}.`,
  };
}

function* envelopeProblems({ review }: Asked, body: JsonObject, mayOmit: boolean): Generator<Problem> {
  for (const field of ["apiVersion", "kind"] as const) {
    if (body[field] === review[field] || (mayOmit && !body[field])) continue;
    yield {
      message: `the reply's ${field} is ${shown(body[field])}, but the apiserver asked in "${review[field]}"`,
      fix: `Copy ${field} from the request.`,
    };
  }
}

/** TokenReview and SubjectAccessReview, which are answered in `status`. */
function* statusReviewProblems(call: Asked, body: JsonObject): Generator<Problem> {
  yield* envelopeProblems(call, body, true);
  const status = fieldsOf(body.status);
  if (!isObject(body.status))
    yield { message: "the reply has no status object", fix: "Put the decision in status." };
  yield* notBoolean(status, "status", ["authenticated", "allowed", "denied"]);
  if (status.allowed === true && status.denied === true) {
    yield { message: "the reply is both allowed and denied", fix: "Set only one of the two." };
  }
  if (call.hook.kind === "authorizing") yield* notText(status, "status", ["reason", "evaluationError"]);
  else yield* tokenProblems(call, status);
}

function* tokenProblems({ review }: Asked, status: JsonObject): Generator<Problem> {
  yield* notText(status, "status", ["error"]);
  const { username, uid, groups, extra } = fieldsOf(status.user);
  const isWellFormed =
    isObject(status.user ?? {}) &&
    isObject(extra ?? {}) &&
    [[username, uid], groups, ...Object.values(fieldsOf(extra))].every(readsAsTextList);
  if (!isWellFormed || (status.authenticated === true && typeof username !== "string")) {
    yield {
      message: "status.user is missing or malformed",
      fix: "Send username and uid as text, and groups and each value of extra as an array of text.",
    };
  }
  const [given, asked] = [status.audiences, fieldsOf(review.spec).audiences];
  if (!readsAsTextList(given)) {
    yield { message: "status.audiences is not an array of text", fix: 'Send audiences: ["…"].' };
  } else if (
    status.authenticated === true &&
    isTextList(given) &&
    isTextList(asked) &&
    given.length > 0 &&
    asked.length > 0 &&
    !given.some((one) => asked.includes(one))
  ) {
    yield {
      message: `status.audiences ${JSON.stringify(given)} has none of the audiences asked for`,
      fix: "Send those of spec.audiences that the token is good for, or leave audiences out.",
    };
  }
}

/** AdmissionReview and ConversionReview, which are answered in `response`. */
function* responseReviewProblems(call: Asked, body: JsonObject): Generator<Problem> {
  // The apiserver checks less in v1beta1, for the sake of old webhooks.
  const isStrict = call.review.apiVersion.endsWith("/v1");
  yield* envelopeProblems(call, body, !isStrict);
  const { response } = body;
  if (!isObject(response)) {
    yield { message: "the reply has no response object", fix: "Put the decision in response." };
    return;
  }
  const uid = call.review.request?.uid;
  if (isStrict && response.uid !== uid) {
    yield {
      message: `response.uid is ${shown(response.uid)}, not "${uid}"`,
      fix: "Copy request.uid to response.uid.",
    };
  }
  if (call.hook.kind === "converting") {
    yield* conversionProblems(fieldsOf(call.review.request), response);
    return;
  }
  yield* notBoolean(response, "response", ["allowed"]);
  if (!isObject(response.status ?? {})) {
    yield {
      message: `response.status is ${typeName(response.status)}`,
      fix: "Send status: { code, message }.",
    };
  }
  // Go refuses the whole reply when one field has the wrong type. A null passes for any.
  const { code, message, reason } = fieldsOf(response.status);
  if (!Number.isInteger(code ?? 0)) {
    yield { message: `response.status.code is ${shown(code)}`, fix: "Send a whole number, without quotes." };
  }
  if (!isTextList([message ?? "", reason ?? ""])) {
    yield {
      message: "response.status has a message or reason that is not text",
      fix: "Send each as one string.",
    };
  }
  const annotations = response.auditAnnotations ?? {};
  if (!isObject(annotations) || !isTextList(Object.values(annotations).map((value) => value ?? ""))) {
    yield {
      message: "response.auditAnnotations does not map names to text",
      fix: 'Send auditAnnotations: { name: "…" }, with numbers and booleans in quotes.',
    };
  }
  yield* notText(fieldsOf(response.status), "response.status", ["status"]);
  if (!isObject(fieldsOf(response.status).details ?? {})) {
    yield { message: "response.status.details is not an object", fix: "Put the text in status.message." };
  }
  if (!readsAsTextList(response.warnings)) {
    yield { message: "response.warnings is not an array of text", fix: 'Send warnings: ["…"].' };
  }
  yield* patchProblems(call, response, isStrict);
}

function* patchProblems(
  { hook, review }: Asked,
  response: JsonObject,
  isStrict: boolean,
): Generator<Problem> {
  const { patch, patchType = null } = response;
  if (
    patch &&
    (typeof patch !== "string" || !BASE64.test(patch) || patch.replace(/[\r\n]/g, "").length % 4 !== 0)
  ) {
    const isUrlSafe = typeof patch === "string" && /^[\w-]+=*$/.test(patch);
    yield {
      message: `response.patch is ${isUrlSafe ? "base64url or lacks its padding" : "not base64 text"}`,
      fix: "Encode the JSON Patch as standard base64, with padding.",
    };
  }
  if (hook.kind === "validating") {
    if (isStrict && (patch || patchType !== null)) {
      yield {
        message: `a validating hook may not send response.${patch ? "patch" : "patchType"}`,
        fix: "Leave out patch and patchType, or register the hook as mutating.",
      };
    }
    return;
  }
  if (isStrict && patch && patchType === null) {
    yield { message: "the reply has a patch but no patchType", fix: 'Add patchType: "JSONPatch".' };
  }
  if (isStrict && patchType !== null && !patch) {
    yield {
      message: "the reply has a patchType but no patch",
      fix: "Leave patchType out when nothing changes.",
    };
  }
  if (!patch || response.allowed !== true) return;
  if (isStrict && patchType !== null && patchType !== "JSONPatch") {
    yield { message: `response.patchType is ${shown(patchType)}`, fix: 'The only type is "JSONPatch".' };
  }
  const operations = decodePatch(patch);
  if (typeof patch === "string" && !operations) {
    yield {
      message: "response.patch does not hold a JSON array",
      fix: "Encode an array of JSON Patch operations, once.",
    };
  }
  if (operations?.length && !review.request?.object) {
    yield { message: "the reply patches a request that has no object", fix: "Send no patch on DELETE." };
  }
}

/** Go reads a null as an empty list, or as empty text. */
function readsAsTextList(value: unknown): boolean {
  return value == null || (Array.isArray(value) && isTextList(value.map((item) => item ?? "")));
}

function* notText(holder: JsonObject, name: string, fields: string[]): Generator<Problem> {
  for (const field of fields.filter((field) => typeof (holder[field] ?? "") !== "string")) {
    yield {
      message: `${name}.${field} is ${typeName(holder[field])}`,
      fix: "Send it as text, or leave it out.",
    };
  }
}

function* notBoolean(holder: JsonObject, name: string, fields: string[]): Generator<Problem> {
  for (const field of fields.filter((field) => typeof (holder[field] ?? false) !== "boolean")) {
    yield {
      message: `${name}.${field} is ${typeName(holder[field])}`,
      fix: "Send true or false, without quotes.",
    };
  }
}
