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

/** The error is about the client's call to the apiserver, however like a webhook's it reads. */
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
  "wrong-patch-content-type": {
    signatures: [
      "the body of the request was in an unknown format…merge-patch+json",
      "415: Unsupported Media Type",
    ],
    isOrdinary: true,
    summary: "A PATCH was sent without a patch type, so the apiserver answers 415 and asks no webhook",
    tell: "`application/json` is right for POST and PUT only.",
    fix: "Send `Content-Type: application/merge-patch+json`, or `application/json-patch+json` for an array of operations.",
  },
} satisfies Record<string, CauseEntry>;
