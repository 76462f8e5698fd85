import type { HookSpec } from "../../authoring/hook-spec.js";
import { fieldsOf } from "../../authoring/json.js";
import { type CallDescription, describeCall } from "../../calls/describe.js";
import { parseJson } from "../../calls/redact.js";
import type { WireReview } from "../../server/backend.js";
import { type CauseName, explain, handlerFailureIn, hasUnescapedSlash } from "../explain/explain.js";
import type { Symptom } from "./finding.js";
import type { Patient } from "./patients.js";
import type { Question } from "./questions.js";
import type { Answer } from "./wire.js";

const STATUS_CAUSES: Record<number, CauseName> = {
  400: "http-400",
  401: "http-401",
  404: "http-404",
  405: "http-405",
  413: "http-413",
  500: "http-500",
  501: "http-500",
  502: "http-500",
  503: "http-503",
};

/** The cause behind each of `describeCall`'s complaints. The first that fits counts. */
const PROBLEM_CAUSES: [RegExp, CauseName][] = [
  [/^the reply is a string/, "double-encoded-json"],
  [/^the reply is (an array|null)/, "not-one-object"],
  [/no response object/, "missing-response"],
  [/kind is (missing|"")/, "missing-kind"],
  [/apiVersion is (missing|"")/, "missing-api-version"],
  [/^the reply's apiVersion/, "wrong-review-version"],
  [/^the reply's kind/, "wrong-review-kind"],
  [/uid is (missing|""|null)/, "missing-uid"],
  [/^response\.uid/, "wrong-uid"],
  [/validating hook may not/, "patch-from-validator"],
  [/patch but no patchType/, "patch-without-type"],
  [/patchType but no patch/, "patch-type-without-patch"],
  [/^response\.patchType/, "unsupported-patch-type"],
  [/base64/, "patch-not-base64"],
  [/does not hold a JSON array/, "patch-not-array"],
  [/has no object/, "patch-on-delete"],
  [/cannot be applied: .*\(add \/.*(a parent|a path) that does not exist/, "patch-missing-parent"],
  [/cannot be applied/, "patch-does-not-apply"],
  [/both allowed and denied/, "allowed-and-denied"],
  [/no response\.result|^response\.result\.status/, "conversion-no-result"],
  [/objects came back/, "conversion-wrong-count"],
  [/has invalid metadata/, "conversion-invalid-metadata"],
  [/^converted object/, "conversion-invalid-object"],
];

/** What the apiserver would hold against a reply. A denial is a good answer. */
export function checkAnswer(patient: Patient, question: Question, answer: Answer): Symptom | undefined {
  const hook = { name: patient.name, kind: patient.kind, path: "" } as HookSpec;
  const call = describeCall({ hook, review: question.review as WireReview }, answer);
  const symptom =
    checkHttp(answer, call) ?? checkShape(call) ?? checkHandler(call) ?? checkRefusal(question, call);
  if (!symptom) return undefined;
  const isOfContent =
    /^(handler-crash|hang|program-down|http-500|http-400|patch-missing-parent|patch-does-not-apply)$/.test(
      symptom.cause,
    );
  // The lab answers for a program that hangs, just before the apiserver would give up.
  const isLastMoment = isOfContent && answer.ms > patient.timeoutSeconds * 1000 - 400;
  return {
    ...symptom,
    cause: isLastMoment ? "hang" : symptom.cause,
    evidence: `Sent ${question.about}: ${symptom.evidence}`,
    doubt: symptom.doubt ?? (isOfContent && !question.isFair ? "sample" : undefined),
  };
}

function checkHttp({ status, body, contentType }: Answer, { reply }: CallDescription): Symptom | undefined {
  const excerpt = body === "" ? "no body" : JSON.stringify(reply).slice(0, 200);
  const evidence = `the reply is HTTP ${status}, ${contentType}, with ${excerpt}`;
  // The apiserver follows redirects, and may hold credentials that we lack.
  const doubt = [307, 308, 401, 403].includes(status) ? "client" : undefined;
  if (status === 502 && explain(`an error on the server ("${body}`)[0]?.name === "program-down")
    return { cause: "program-down", evidence };
  if (status < 200 || status > 206) return { cause: STATUS_CAUSES[status] ?? "http-status", evidence, doubt };
  if (parseJson(body) !== undefined) return undefined;
  return {
    cause: body === "" ? "empty-body" : body.trimStart().startsWith("{") ? "broken-json" : "html-body",
    evidence,
  };
}

function checkShape({ problems = [] }: CallDescription): Symptom | undefined {
  if (problems.length === 0) return undefined;
  const evidence = `${problems.map(({ message }) => message).join("; ")}.`;
  const cause = PROBLEM_CAUSES.find(([pattern]) =>
    problems.some(({ message }) => pattern.test(message)),
  )?.[1];
  if (!cause) return { cause: "wrong-field-type", evidence, fix: problems[0]?.fix };
  return {
    cause: cause === "patch-missing-parent" && hasUnescapedSlash(evidence) ? "patch-unescaped-slash" : cause,
    evidence,
  };
}

/** A converter may refuse a made-up object. One that refuses a stored object makes it unreadable. */
function checkRefusal({ isStored }: Question, { decision, message }: CallDescription): Symptom | undefined {
  if (!isStored || decision !== "failed") return undefined;
  return {
    cause: "conversion-failed",
    evidence: `it refuses, so reads and lists in that version fail: ${message}`,
  };
}

/** A well-formed reply can still say that the code behind it failed. */
function checkHandler({
  kind,
  reply,
  decision,
  message,
  warnings = [],
}: CallDescription): Symptom | undefined {
  const { response, status } = fieldsOf(reply);
  const said = [message, ...warnings].filter(Boolean).join("; ");
  const known = handlerFailureIn(said);
  const hasFailed =
    known ||
    (decision === "denied" && Number(fieldsOf(fieldsOf(response).status).code) >= 500) ||
    (kind === "authenticating" && decision === "failed") ||
    Boolean(fieldsOf(status).evaluationError);
  if (hasFailed)
    return {
      cause: known ?? "handler-crash",
      evidence: `the reply is well-formed, and reports a failure: ${said}`,
    };
  const isSilent =
    decision === "denied" && response !== undefined && !("allowed" in fieldsOf(response)) && !message;
  return isSilent
    ? { cause: "denied-without-explanation", evidence: "the response has neither `allowed` nor a message." }
    : undefined;
}
