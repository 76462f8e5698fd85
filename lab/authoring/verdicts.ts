import type { UserInfo } from "./requests.js";

/** What an admission verdict may carry besides its decision. */
export interface Remarks {
  /** kubectl prints each of these to the user. */
  warnings?: readonly string[];
  /** Added to the apiserver's audit event, under the hook's name. */
  auditAnnotations?: Record<string, string>;
}

export interface Allow extends Remarks {
  verdict: "allow";
  /** Why, for an authorizer. It reaches the audit log. */
  message?: string;
}

export interface Deny extends Remarks {
  verdict: "deny";
  message: string;
  /** The HTTP status that the client gets from an admission denial: 400 to 599, and 403 by default. */
  code?: number;
  /** A Kubernetes status reason, such as `Invalid`. */
  reason?: string;
}

export interface NoOpinion {
  verdict: "no-opinion";
  message?: string;
}

export interface Authenticated {
  verdict: "authenticated";
  user: UserInfo;
  /** Those of the request's audiences that the token is good for. */
  audiences?: readonly string[];
}

export type Verdict = Allow | Deny | NoOpinion | Authenticated;

/** Admits an object, or authorizes a request. */
export function allow(options?: Omit<Allow, "verdict">): Allow {
  if (typeof options === "string") {
    throw new TypeError('allow() takes options, not text. Write allow({ warnings: ["…"] }).');
  }
  return { ...options, verdict: "allow" };
}

/** Refuses an object, a request, a token or a conversion. */
export function deny(message: string, options?: Omit<Deny, "verdict" | "message">): Deny {
  return { ...options, verdict: "deny", message };
}

/** Leaves a request to the next authorizer, usually RBAC. */
export function noOpinion(message?: string): NoOpinion {
  return { verdict: "no-opinion", message };
}

/** Accepts a token as this user's. */
export function authenticated(user: UserInfo, options?: Pick<Authenticated, "audiences">): Authenticated {
  return { ...options, verdict: "authenticated", user };
}
