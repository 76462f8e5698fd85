import type { HookSpec } from "./hook-spec.js";
import type { JsonObject } from "./json.js";
import type { Allow, Authenticated, Deny, NoOpinion } from "./verdicts.js";

/** A review that `findReviewProblem` has passed. */
export interface Review {
  apiVersion: string;
  kind: string;
  request?: { uid: string; [field: string]: unknown };
  spec?: unknown;
}

/**
 * Carries the reason for a refused token. In `status.error`, the only field meant for text,
 * the apiserver would take it for an outage.
 */
export const REJECTION_ANNOTATION = "hooklab/rejected-because";

export function admissionReply(review: Review, verdict: Allow | Deny, patch?: string): object {
  const response: JsonObject = { uid: review.request?.uid, allowed: verdict.verdict === "allow" };
  if (verdict.verdict === "deny") {
    const { code = 403, message, reason = code === 403 ? "Forbidden" : undefined } = verdict;
    response.status = { code, reason, message };
  } else if (patch !== undefined) {
    response.patchType = "JSONPatch";
    response.patch = Buffer.from(patch).toString("base64");
  }
  // The apiserver silently drops a warning that holds a line break or another control character.
  if (verdict.warnings?.length)
    response.warnings = verdict.warnings.map((text) => text.replace(/\p{Cc}+/gu, " "));
  if (verdict.auditAnnotations) response.auditAnnotations = verdict.auditAnnotations;
  return { apiVersion: review.apiVersion, kind: review.kind, response };
}

export function authenticationReply(review: Review, verdict: Authenticated | Deny): object {
  if (verdict.verdict === "deny") {
    const metadata = { annotations: { [REJECTION_ANNOTATION]: verdict.message } };
    return replyTo(review, { metadata, status: { authenticated: false } });
  }
  // Only these four: a handler may hand over a whole directory entry.
  const { username, uid, groups, extra } = verdict.user;
  const user = { username, uid, groups, extra };
  return replyTo(review, { status: { authenticated: true, user, audiences: verdict.audiences } });
}

export function authorizationReply(
  review: Review,
  { verdict, message }: Allow | Deny | NoOpinion,
  evaluationError?: string,
): object {
  const denied = verdict === "deny" || undefined;
  return replyTo(review, {
    status: { allowed: verdict === "allow", denied, reason: message, evaluationError },
  });
}

export function conversionReply(review: Review, outcome: unknown[] | Pick<Deny, "message">): object {
  const uid = review.request?.uid;
  const response = Array.isArray(outcome)
    ? { uid, result: { status: "Success" }, convertedObjects: outcome }
    : { uid, result: { status: "Failure", message: outcome.message } };
  return replyTo(review, { response });
}

/** The reply that stands in for a handler that failed. `failOpen` applies to admission alone. */
export function failureReview(
  spec: HookSpec,
  review: Review,
  message: string,
  { failOpen }: { failOpen?: boolean } = {},
): object {
  switch (spec.kind) {
    case "authenticating":
      return replyTo(review, { status: { authenticated: false, error: message } });
    case "authorizing": {
      const verdict = spec.failurePolicy === "NoOpinion" ? "no-opinion" : "deny";
      return authorizationReply(review, { verdict, message }, message);
    }
    case "converting":
      return conversionReply(review, { message });
    default:
      return admissionReply(
        review,
        failOpen
          ? { verdict: "allow", warnings: [`${spec.name} failed open: ${message}`] }
          : { verdict: "deny", code: 500, reason: "InternalError", message },
      );
  }
}

/** A reply is always in the version that was asked. */
function replyTo({ apiVersion, kind }: Review, content: JsonObject): object {
  return { apiVersion, kind, ...content };
}
