import type { ClusterResponse } from "../cluster/client.js";
import type { TracedCall } from "../server/dispatcher.js";

/**
 * `not-called`: admitted without any of the lab's hooks being asked. `error`: refused for another
 * reason than a denial, such as a failed webhook call or an invalid object.
 */
export type Verdict = "allowed" | "patched" | "denied" | "not-called" | "error";

interface ReviewStatus {
  authenticated?: boolean;
  user?: { username?: string; groups?: string[] };
  allowed?: boolean;
  reason?: string;
  error?: string;
  evaluationError?: string;
}

const DENIAL = /admission webhook ".+" denied the request|ValidatingAdmissionPolicy '.+' .*denied request/;

/** The cluster's verdict. `calls` is absent where the lab cannot see who was called. */
export function judge(
  response: ClusterResponse,
  calls?: TracedCall[],
): { verdict: Verdict; message?: string } {
  const { message, body } = response;
  if (!isAdmitted(response)) return { verdict: DENIAL.test(message) ? "denied" : "error", message };
  if (isReviewKind(body.kind)) return judgeReview(body.status as ReviewStatus, calls);
  if (calls?.length === 0) return { verdict: "not-called" };
  return {
    verdict: calls?.some(({ description }) => description.decision === "patched") ? "patched" : "allowed",
  };
}

/** The apiserver looks for an existing object only after admission has passed. */
export function isAdmitted({ ok, status, body }: ClusterResponse): boolean {
  return ok || (status === 409 && body.reason === "AlreadyExists");
}

/** Creating one of these asks the cluster a question, and the answer is in its status. */
export function isReviewKind(kind: string): boolean {
  return ["TokenReview", "SubjectAccessReview", "LocalSubjectAccessReview"].includes(kind);
}

function judgeReview(status: ReviewStatus, calls: TracedCall[] = []): { verdict: Verdict; message?: string } {
  const { authenticated, user, allowed, reason, error, evaluationError } = status;
  if (authenticated)
    return { verdict: "allowed", message: `${user?.username} in ${user?.groups?.join(", ")}` };
  const message = reason ?? calls.at(-1)?.description.message ?? error ?? evaluationError;
  return { verdict: allowed ? "allowed" : "denied", message };
}
