import type { KubeObject } from "../cluster/objects.js";
import { groupOf } from "./match.js";

/** Gatekeeper's `input.review`: an AdmissionRequest. */
export interface Review {
  operation?: string;
  namespace?: string;
  object: KubeObject;
  oldObject?: KubeObject | null;
  [field: string]: unknown;
}

/** What the policies are asked about. */
export interface Subject {
  review: Review;
  /** The object as its file has it, where that differs from the review's. */
  written?: KubeObject;
  file?: string;
  namespaceObject?: KubeObject;
}

/** The review of an object that came from no request. An audit has no operation, and neither has a user. */
export function reviewOf(object: KubeObject, operation: "CREATE" | ""): Review {
  const { apiVersion, kind, metadata } = object;
  return {
    kind: { group: groupOf(apiVersion), version: apiVersion.slice(apiVersion.indexOf("/") + 1), kind },
    name: metadata?.name,
    namespace: metadata?.namespace,
    operation,
    userInfo: {},
    object,
    oldObject: null,
  };
}

/** As Gatekeeper does, a DELETE shows the old object as `object` too. */
export function reviewOfRequest(request: Partial<Review>): Review {
  return { ...request, object: request.object ?? request.oldObject } as Review;
}
