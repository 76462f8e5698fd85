import type { V1SubjectAccessReviewSpec } from "@kubernetes/client-node";
import type { Operation } from "./hook-spec.js";
import type { Connections, ObjectOf } from "./resources.js";
import type { KubernetesObject, Wire } from "./wire.js";

export interface UserInfo {
  username: string;
  uid?: string;
  groups?: string[];
  extra?: Record<string, string[]>;
}

export interface GroupVersionKind {
  group: string;
  version: string;
  kind: string;
}

export interface GroupVersionResource {
  group: string;
  version: string;
  resource: string;
}

/** The fields of an AdmissionRequest that do not depend on its operation. */
export interface AdmissionContext {
  uid: string;
  kind: GroupVersionKind;
  resource: GroupVersionResource;
  subResource?: string;
  /** What the client asked for, which differs from `kind` when the apiserver converted the object. */
  requestKind?: GroupVersionKind;
  requestResource?: GroupVersionResource;
  requestSubResource?: string;
  /** Absent while a `generateName` has not been turned into a name. */
  name?: string;
  /** Absent for cluster-wide objects. */
  namespace?: string;
  userInfo: UserInfo;
  /** When true, nothing will be stored, so skip side effects. */
  dryRun: boolean;
  options?: Record<string, unknown> | null;
}

interface Contents<Stored, Options> {
  CREATE: { operation: "CREATE"; object: Stored; oldObject: null };
  UPDATE: { operation: "UPDATE"; object: Stored; oldObject: Stored };
  DELETE: { operation: "DELETE"; object: null; oldObject: Stored };
  CONNECT: { operation: "CONNECT"; object: Options; oldObject: null };
}

type AnyOptions = Connections[keyof Connections];
type OptionsOf<Name> =
  KubernetesObject extends ObjectOf<Name> ? AnyOptions : Extract<ObjectOf<Name>, AnyOptions>;

/** Leaves out operations that cannot happen to the resource, such as CONNECT to a Pod itself. */
type Possible<Content> = Content extends { object: infer New; oldObject: infer Old }
  ? [New] extends [never]
    ? never
    : [Old] extends [never]
      ? never
      : Content
  : never;

/** What an admission handler is given. Checking `operation` narrows `object` and `oldObject`. */
export type AdmissionRequest<
  Name extends string = string,
  Operations extends Operation | "*" = "CREATE" | "UPDATE",
> = AdmissionContext &
  Possible<
    Contents<Exclude<ObjectOf<Name>, AnyOptions>, OptionsOf<Name>>[Operations extends Operation
      ? Operations
      : Operation]
  >;

/** The `spec` of a TokenReview. */
export interface AuthenticationRequest {
  token: string;
  audiences?: string[];
}

/** The `spec` of a SubjectAccessReview. It has `resourceAttributes` or else `nonResourceAttributes`. */
export interface AuthorizationRequest extends Wire<V1SubjectAccessReviewSpec> {
  user: string;
  groups: string[];
}

/** One object of a ConversionReview. */
export interface ConversionRequest<Fields = Record<string, unknown>> {
  object: KubernetesObject<Fields>;
  /** The object's version, without the group, such as `v1`. */
  from: string;
  /** The version that is wanted. It never equals `from`. */
  to: string;
}
