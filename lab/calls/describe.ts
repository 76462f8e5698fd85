import { fieldsOf, isObject } from "../authoring/json.js";
import type { Call, Reply } from "../server/backend.js";
import type { CallEvent } from "../session/events.js";
import type { Problem } from "../system/errors.js";
import { outcomeOf } from "./outcome.js";
import { applyPatch, decodePatch, redactPatch } from "./patches.js";
import { parseJson, REDACTED } from "./redact.js";
import { findReplyProblems } from "./reply-problems.js";
import { redactObject, scrub, scrubValue } from "./secrets.js";
import { subjectOf } from "./subject.js";

export type CallDescription = Omit<CallEvent, "event" | "id" | "time" | "ms">;

// Enough of an error page to recognise it.
const LONGEST_TEXT_REPLY = 4096;

/** What happened in a call to any backend, without its secrets. */
export function describeCall(call: Pick<Call, "hook" | "review">, reply: Reply): CallDescription {
  const { hook, review } = call;
  // First, so that the secrets in the request are known when the reply is scrubbed.
  const request = redactObject(review);
  const text = reply.body.toString().replace(/^\ufeff/, "");
  const body = parseJson(text);
  const problems = isUnanswered(reply) ? [] : findReplyProblems(call, reply.status, body);
  const patch = examinePatch(call, body, problems);
  const outcome = outcomeOf(hook.kind, body, hook.kind === "mutating" && Boolean(patch?.length));
  // The reply that stands in for a handler that threw is a real decision for admission and authorization.
  const hasFailed = isUnanswered(reply) || problems.length > 0;
  if (hasFailed) outcome.decision = "failed";
  if (hasFailed || reply.failure) outcome.message = reply.failure?.message ?? problems[0]?.message;
  return {
    hook: hook.name,
    kind: hook.kind,
    path: hook.path,
    ...subjectOf({ hook, review: request }),
    ...scrubValue(outcome),
    version: reply.version,
    status: reply.status,
    request,
    reply: body === undefined ? redactRawReply(text) : redactReply(body, patch),
    patch,
    redacted: request !== review || undefined,
    problems: problems.length > 0 ? scrubValue(problems) : undefined,
    failure: scrubValue(reply.failure),
  };
}

/** Whether nothing was sent, or only the lab's error page for code that is down. */
export function isUnanswered({ status, failure }: Pick<Reply, "status" | "failure">): boolean {
  return status === 0 || (failure !== undefined && status !== 200);
}

/** Gives the reply's patch, redacted, and adds to `problems` if it cannot be applied. */
function examinePatch(
  { hook, review }: Pick<Call, "hook" | "review">,
  body: unknown,
  problems: Problem[],
): unknown[] | undefined {
  const response = fieldsOf(fieldsOf(body).response);
  if (!response.patch) return undefined;
  const patch = Array.isArray(response.patch) ? response.patch : decodePatch(response.patch);
  if (!patch) return undefined;
  const original = review.request?.object;
  const { object, problem } = applyPatch(original, patch);
  if (problem && original && hook.kind === "mutating" && response.allowed === true) {
    problems.push({
      message: `the patch cannot be applied: ${problem}`,
      fix: 'Add missing parents first, and write "/" in a key as "~1". failurePolicy: Ignore does not cover this.',
    });
  }
  const { kind } = fieldsOf(original ?? review.request?.oldObject);
  return redactPatch(patch, { ...fieldsOf(object), kind });
}

function redactReply(body: unknown, patch: unknown[] | undefined): unknown {
  if (!isObject(body)) return scrubValue(body);
  // Many webhooks send the whole review back with their answer added.
  const echoed = redactObject({ request: body.request, spec: body.spec });
  const { patch: sent, convertedObjects, ...response } = fieldsOf(body.response);
  const safe = { ...scrubValue({ ...body, request: undefined, spec: undefined }), ...echoed };
  if (!sent && !convertedObjects) return safe;
  const encoded = patch ? Buffer.from(JSON.stringify(patch)).toString("base64") : REDACTED;
  return {
    ...safe,
    response: {
      ...scrubValue(response),
      patch: sent ? encoded : undefined,
      convertedObjects: redactObject(convertedObjects),
    },
  };
}

/** Broken JSON may still carry a patch, whose secrets cannot be told from the rest of its base64. */
function redactRawReply(text: string): string {
  return scrub(text)
    .slice(0, LONGEST_TEXT_REPLY)
    .replace(/[\w+/-]{40,}=*/g, REDACTED);
}
