import type { CauseEntry } from "./cause.js";

/** Errors in a webhook configuration, most of them met while writing it. */
export const CONFIGURATION_CAUSES = {
  "ca-bundle-not-base64": {
    signatures: ["WebhookConfiguration…illegal base64 data"],
    summary: "caBundle is not base64",
    tell: "The manifest holds plain PEM, or a placeholder that nothing replaced.",
    fix: "Set it to the output of `base64 < ca.crt | tr -d '\\n'`.",
  },
  "invalid-url": {
    signatures: ["clientConfig.url: "],
    summary: "clientConfig.url has a form that the apiserver does not take",
    tell: "The message names the part that is refused.",
    fix: "Write `https://host[:port][/path]`, with no user, query or fragment.",
  },
  "invalid-timeout": {
    signatures: ["the timeout value must be between 1 and 30 seconds"],
    summary: "timeoutSeconds is out of range",
    tell: "The message gives the webhook's index in the configuration.",
    fix: "Choose 1 to 30. Every matching request may wait that long.",
  },
  "invalid-side-effects": {
    signatures: ["].sideEffects: ", "does not support dry run"],
    summary: "sideEffects is missing, or has a value from v1beta1",
    tell: "`Some` and `Unknown` cannot be registered through v1.",
    fix: "Declare `None`, or `NoneOnDryRun` and skip side effects when `request.dryRun` is true.",
  },
  "invalid-review-versions": {
    signatures: ["].admissionReviewVersions: "],
    summary: "admissionReviewVersions names no version that the apiserver sends",
    tell: "It is the version of the review, not of the objects in it.",
    fix: "Write `admissionReviewVersions: [v1]`.",
  },
  "invalid-webhook-name": {
    signatures: ["should be a domain with at least three segments"],
    summary: "The webhook's name is not a full domain name",
    tell: "This is `webhooks[].name`. The configuration's own name may be short.",
    fix: "Use a name such as `pods.example.com`.",
  },
  "match-condition-syntax": {
    signatures: ["].expression: …compilation failed", "].expression: …must evaluate to bool"],
    summary: "A matchCondition does not compile",
    tell: "The message gives the line and column within the expression.",
    fix: "Write a CEL expression that gives a boolean, over `object`, `oldObject`, `request` and `authorizer`.",
  },
  "match-condition-error": {
    signatures: ["expression '…' resulted in error"],
    summary: "A matchCondition cannot be evaluated for this request",
    tell: "The message quotes the expression but not the webhook: `hooklab why` names it. A ValidatingAdmissionPolicy words its errors alike.",
    fix: "Guard optional fields with `has()` or `.?field.orValue()`, and remember that `object` is null on DELETE.",
  },
} satisfies Record<string, CauseEntry>;

/** A webhook answered, and said no. */
export const DENIAL_CAUSES = {
  "denied-without-explanation": {
    signatures: ["denied the request without explanation"],
    summary: "The reply does not say allowed: true, and gives no message",
    tell: "If it meant to allow, `allowed` is missing or spelt `Allowed`, as Go does for a field with no JSON tag.",
    fix: "Send `allowed` in lower case, and `status.message` with every denial.",
  },
  denied: {
    signatures: ["denied the request"],
    isOrdinary: true,
    summary: "The webhook works, and refused the object",
    tell: "The text after the colon is the webhook's own.",
    fix: "Change the object as the message asks. `hooklab why` shows what makes the webhook apply.",
  },
} satisfies Record<string, CauseEntry>;

/** Texts that say little. The first that fits is given, and only when nothing else does. */
export const VAGUE_CAUSES = {
  "conversion-failed": {
    signatures: ["conversion webhook for … failed:"],
    summary: "The converter reports that it cannot convert the object",
    tell: "The text after `failed:` is its own. Requests in the storage version still work.",
    fix: "Make the converter handle this object, or edit the object in the storage version.",
  },
  "http-status": {
    signatures: ["failed to call webhook: "],
    summary: "The server answers with an HTTP error status, such as 403",
    tell: 'The end of the message is the body of the reply, or "unknown" when that is not plain text. `hooklab doctor` shows the status.',
    fix: "Answer 200 even to refuse, with `allowed: false`. Under `failurePolicy: Ignore` an error status admits the object.",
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

/** The error is about the way to the apiserver, however like a webhook's it reads. */
export const CLIENT_CAUSES = {
  "apiserver-unreachable": {
    signatures: [
      "Unable to connect to the server",
      "The connection to the server … was refused",
      "Cannot reach the apiserver",
    ],
    isOrdinary: true,
    summary: "The client cannot reach the apiserver itself, so no webhook is involved",
    tell: "`kubectl get --raw /readyz` fails in the same way.",
    fix: "Check that the cluster runs, and that the kubeconfig has its address and CA.",
  },
} satisfies Record<string, CauseEntry>;
