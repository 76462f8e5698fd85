import type { V1LabelSelector, V1MatchCondition, V1RuleWithOperations } from "@kubernetes/client-node";

export type Operation = "CREATE" | "UPDATE" | "DELETE" | "CONNECT";

interface CommonSpec {
  name: string;
  /** Where the hook is served, with a leading slash. */
  path: string;
  timeoutSeconds?: number;
}

export interface AdmissionSpec extends CommonSpec {
  kind: "validating" | "mutating";
  /** As kubectl spells them. The lab turns them into rules by asking the cluster. */
  resources?: readonly string[];
  operations?: readonly Operation[];
  /** Kubernetes rules, registered as they are, after those made from `resources`. */
  rules?: V1RuleWithOperations[];
  failurePolicy?: "Fail" | "Ignore";
  matchPolicy?: "Exact" | "Equivalent";
  sideEffects?: "None" | "NoneOnDryRun";
  reinvocationPolicy?: "Never" | "IfNeeded";
  namespaceSelector?: V1LabelSelector;
  objectSelector?: V1LabelSelector;
  matchConditions?: V1MatchCondition[];
  admissionReviewVersions?: readonly string[];
}

export interface AuthenticatingSpec extends CommonSpec {
  kind: "authenticating";
  /** The TokenReview version that the apiserver sends. */
  version?: "v1" | "v1beta1";
}

export interface AuthorizingSpec extends CommonSpec {
  kind: "authorizing";
  failurePolicy?: "Deny" | "NoOpinion";
  matchConditions?: { expression: string }[];
  /** The SubjectAccessReview version that the apiserver sends. */
  version?: "v1" | "v1beta1";
  /** Asked only about what RBAC does not allow. */
  afterRbac?: boolean;
}

export interface ConvertingSpec extends CommonSpec {
  kind: "converting";
  /** The name of the CustomResourceDefinition, such as `widgets.example.com`. */
  crd: string;
}

/** A hook without its code: plain data that crosses processes and is enough to register it. */
export type HookSpec = AdmissionSpec | AuthenticatingSpec | AuthorizingSpec | ConvertingSpec;

export type HookKind = HookSpec["kind"];

export function isAdmissionSpec(spec: HookSpec): spec is AdmissionSpec {
  return spec.kind === "validating" || spec.kind === "mutating";
}
