import type { CauseEntry } from "./cause.js";

/** What stands before the error of a call: to an admission, conversion, authentication or authorization webhook. */
const CALL_LEADS = ["webhook…: ", "invalid bearer token, ", 'Internal Server Error: "…": '];

function afterCall(...endings: string[]): string[] {
  return CALL_LEADS.flatMap((lead) => endings.map((ending) => lead + ending));
}

/** Texts that say little. The first that fits is given, and only when nothing else does. */
export const VAGUE_CAUSES = {
  "tls-failed": {
    signatures: afterCall('Post "…tls: ', 'Post "…x509: '),
    summary: "The TLS handshake with the webhook fails",
    tell: "The end of the message has Go's reason. After `remote error` it is the server that refuses, and its log says why.",
    fix: "Check with `openssl s_client -servername HOST -connect HOST:PORT` that the server has a valid certificate for that name.",
  },
  "connection-failed": {
    signatures: afterCall('Post "…": ', "unexpected error when reading response body"),
    summary: "The connection to the webhook fails before a whole reply has come",
    tell: "The end of the message has the network's or a proxy's reason. The webhook's log shows whether the call arrived.",
    fix: "Check that the server was running at that time, and what stands between it and the apiserver.",
  },
  "http-status": {
    signatures: [
      "failed to call webhook: unknown",
      ...afterCall(
        "the server responded with the status code",
        "the server reported a conflict",
        "the server rejected our request due to an error in our request",
        "the server has received too many requests",
        "the server was unable to return a response in the time allotted",
      ),
    ],
    summary: "The server answers with an HTTP error status",
    tell: 'The words stand for the status: "unknown" is 403, 406 or 415, a conflict 409, "an error in our request" 422, too many requests 429, and "the time allotted" 504.',
    fix: "Answer 200 even to refuse, with `allowed: false`. Under `failurePolicy: Ignore` an error status admits the object.",
  },
  "conversion-failed": {
    signatures: ["conversion webhook for … failed:"],
    summary: "The converter reports that it cannot convert the object",
    tell: "The text after `failed:` is its own: the message of its result, or the body of an HTTP 403. Requests in the storage version still work.",
    fix: "Make the converter handle this object, or edit the object in the storage version.",
  },
  "unknown-failure": {
    signatures: ['failed calling webhook "'],
    summary: "The call failed, in words that hooklab does not know",
    tell: "They may be the webhook's own: for HTTP status 403, 406 or 415 the apiserver prints only the body of the reply. `hooklab doctor` shows the status.",
    fix: "Look for those words in the webhook's code and log, and in any proxy's. Answer 200 even to refuse.",
  },
  "policy-denied": {
    signatures: ["ValidatingAdmissionPolicy '…' with binding '…' denied request"],
    isOrdinary: true,
    summary: "A ValidatingAdmissionPolicy refused the object, before any validating webhook",
    tell: "It is CEL inside the apiserver: `kubectl get validatingadmissionpolicy NAME -o yaml` shows it.",
    fix: "Change the object as the message asks.",
  },
  forbidden: {
    signatures: ['is forbidden: User "…" cannot'],
    isOrdinary: true,
    summary: "Authorization refused the request, before any admission webhook",
    tell: "A reason at the very end comes from an authorization webhook. With none, no role allows it.",
    fix: "Grant a role, or change the authorization webhook's rule. `kubectl auth can-i` tests either.",
  },
  "namespace-not-found": {
    signatures: ['namespaces "…" not found'],
    summary: "The object's namespace does not exist",
    tell: "No webhook was asked. A Namespace in the same dry run does not help, as it is never stored.",
    fix: "Add the Namespace to setup.yaml, or run `hooklab kubectl create namespace NAME`.",
  },
  "invalid-object": {
    signatures: [" is invalid: "],
    isOrdinary: true,
    summary: "The object is invalid, as submitted or as a mutating webhook left it",
    tell: "If the manifest does not hold the quoted value, a mutator put it there. `hooklab try` shows each patch.",
    fix: "Correct the field, in the manifest or in the patch.",
  },
  unauthorized: {
    signatures: ["Unauthorized", "You must be logged in to the server", "Unable to authenticate the request"],
    summary: "The token was refused, or the authentication webhook failed",
    tell: "A client sees this bare 401 for a bad token, a wrong audience, a reply in the wrong version and an outage alike. The apiserver's log has the cause, and `hooklab dev` prints it.",
    fix: "Run `hooklab doctor`, or explain the log's `Unable to authenticate the request` line. Answers are cached, by default for two minutes.",
  },
} satisfies Record<string, CauseEntry>;
