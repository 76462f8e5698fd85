import type { HookKind, Operation } from "../authoring/hook-spec.js";
import { fieldsOf, isObject } from "../authoring/json.js";
import type { Review } from "../authoring/replies.js";
import type { AdmissionContext, AuthorizationRequest } from "../authoring/requests.js";
import { REVIEW_TYPES } from "../authoring/review-shape.js";
import { asText } from "../calls/redact.js";

interface Versioned {
  /** The version of the review, v1 by default. */
  version?: "v1" | "v1beta1";
}

export interface AdmissionReviewOptions extends Partial<AdmissionContext>, Versioned {
  object?: object | null;
  oldObject?: object | null;
  /** By default CREATE for an `object` alone, DELETE for an `oldObject` alone and UPDATE for both. */
  operation?: Operation;
}

/** An AdmissionReview. Its name, namespace, kind and resource follow from the object unless given. */
export function admissionReview(options: AdmissionReviewOptions): Review {
  const { version, object = null, oldObject = null, ...given } = options;
  const operation = given.operation ?? (oldObject ? (object ? "UPDATE" : "DELETE") : "CREATE");
  if (!object && !oldObject) {
    throw new TypeError(
      "admissionReview() needs an object or an oldObject, as in admissionReview({ object: pod }).",
    );
  }
  for (const content of [object, oldObject]) {
    if (content === null || (isObject(content) && !(content instanceof Promise))) continue;
    throw new TypeError("admissionReview() takes one parsed object. For a file, pass readObject(file).");
  }
  const subject = fieldsOf(object ?? oldObject);
  const metadata = fieldsOf(subject.metadata);
  const [apiVersion = "", group = ""] = asText(subject.apiVersion).split("/").reverse();
  const kind = given.kind ?? { group, version: apiVersion, kind: asText(subject.kind) };
  const resource = given.resource ?? { group, version: apiVersion, resource: pluralOf(kind.kind) };
  // The apiserver never sends an object without metadata, except the options of a CONNECT.
  const complete = (content: object | null): object | null =>
    content && operation !== "CONNECT" ? { metadata: {}, ...content } : content;
  const request = {
    uid: crypto.randomUUID(),
    kind,
    resource,
    requestKind: kind,
    requestResource: resource,
    requestSubResource: given.subResource,
    name: metadata.name,
    namespace: metadata.namespace,
    userInfo: { username: "test-user", groups: ["system:authenticated"] },
    dryRun: false,
    ...given,
    operation,
    // As from the apiserver, or a handler that reads `object` on DELETE would pass its test.
    object: operation === "DELETE" ? null : complete(object),
    oldObject: complete(operation === "DELETE" || operation === "UPDATE" ? (oldObject ?? object) : oldObject),
  };
  return { ...envelope("validating", version), request };
}

export function tokenReview(
  token: string,
  { version, audiences }: Versioned & { audiences?: string[] } = {},
): Review {
  return { ...envelope("authenticating", version), spec: { token, audiences } };
}

export function subjectAccessReview({
  version,
  groups,
  ...spec
}: Partial<AuthorizationRequest> & Versioned): Review {
  const groupsField = version === "v1beta1" ? "group" : "groups";
  return { ...envelope("authorizing", version), spec: { user: "test-user", ...spec, [groupsField]: groups } };
}

/** A ConversionReview. `to` is a version such as `v2`, or a whole apiVersion. */
export function conversionReview(
  objects: object | object[],
  to: string,
  { version }: Versioned = {},
): Review {
  const all = [objects].flat();
  const [group] = asText(fieldsOf(all[0]).apiVersion).split("/");
  const desiredAPIVersion = to.includes("/") ? to : `${group}/${to}`;
  return {
    ...envelope("converting", version),
    request: { uid: crypto.randomUUID(), desiredAPIVersion, objects: all },
  };
}

function envelope(hookKind: HookKind, version = "v1"): Review {
  const { group, kind } = REVIEW_TYPES[hookKind];
  return { apiVersion: `${group}/${version}`, kind };
}

/** Right for every built-in kind. A custom resource with an irregular plural passes `resource`. */
function pluralOf(kind: string): string {
  const name = kind.toLowerCase();
  if (name === "endpoints") return name;
  if (/[^aeiou]y$/.test(name)) return `${name.slice(0, -1)}ies`;
  return /(s|x|ch|sh)$/.test(name) ? `${name}es` : `${name}s`;
}
