import type { HookKind } from "./hook-spec.js";
import { isObject, type JsonObject, shown, typeName } from "./json.js";

interface ReviewType {
  kind: string;
  group: string;
  apiVersions: string[];
}

const ADMISSION_REVIEW: ReviewType = reviewType("AdmissionReview", "admission.k8s.io");

/** What the apiserver sends to each kind of hook, in version v1 or v1beta1. */
export const REVIEW_TYPES: Record<HookKind, ReviewType> = {
  validating: ADMISSION_REVIEW,
  mutating: ADMISSION_REVIEW,
  authenticating: reviewType("TokenReview", "authentication.k8s.io"),
  authorizing: reviewType("SubjectAccessReview", "authorization.k8s.io"),
  converting: reviewType("ConversionReview", "apiextensions.k8s.io"),
};

export const OPERATIONS: readonly string[] = ["CREATE", "UPDATE", "DELETE", "CONNECT"];

/** Why `value` is not a review that this kind of hook can answer, if it is not. */
export function findReviewProblem(kind: HookKind, value: unknown): string | undefined {
  const expected = REVIEW_TYPES[kind];
  if (!isObject(value)) return `the body is ${typeName(value)}, not a JSON object of kind ${expected.kind}`;
  if (value.kind !== expected.kind)
    return `kind is ${shown(value.kind)}, but this hook takes "${expected.kind}"`;
  if (!expected.apiVersions.includes(value.apiVersion as string)) {
    return `apiVersion is ${shown(value.apiVersion)}, but this hook takes "${expected.apiVersions.join('" or "')}"`;
  }
  const member = kind === "authenticating" || kind === "authorizing" ? "spec" : "request";
  const content = value[member];
  if (!isObject(content)) return `${member} is ${shown(content)}, but must be an object`;
  if (kind === "authenticating") return needsText(content.token ?? "", "spec.token", true);
  if (kind === "authorizing") {
    return isObject(content.resourceAttributes) || isObject(content.nonResourceAttributes)
      ? undefined
      : "spec has neither resourceAttributes nor nonResourceAttributes";
  }
  return (
    needsText(content.uid, "request.uid") ??
    (kind === "converting" ? findConversionProblem(content) : findAdmissionProblem(content))
  );
}

function reviewType(kind: string, group: string): ReviewType {
  return { kind, group, apiVersions: [`${group}/v1`, `${group}/v1beta1`] };
}

function findAdmissionProblem(request: JsonObject): string | undefined {
  if (!OPERATIONS.includes(request.operation as string)) {
    return `request.operation is ${shown(request.operation)}, but must be one of ${OPERATIONS.join(", ")}`;
  }
  const odd = ["object", "oldObject"].find((field) => !isObject(request[field] ?? {}));
  return odd && `request.${odd} is ${typeName(request[odd])}, but must be an object or null`;
}

function findConversionProblem({ desiredAPIVersion, objects }: JsonObject): string | undefined {
  if (
    !Array.isArray(objects) ||
    !objects.every((item) => isObject(item) && typeof item.apiVersion === "string")
  ) {
    return "request.objects must be an array of objects that each have an apiVersion";
  }
  return needsText(desiredAPIVersion, "request.desiredAPIVersion");
}

function needsText(value: unknown, field: string, mayBeEmpty = false): string | undefined {
  if (typeof value === "string" && (mayBeEmpty || value !== "")) return undefined;
  return `${field} is ${shown(value)}, but must be text`;
}
