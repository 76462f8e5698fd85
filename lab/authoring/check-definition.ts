import { closest, distance } from "fastest-levenshtein";
import { isTextList } from "./check-verdict.js";
import type { HookKind } from "./hook-spec.js";
import { fieldsOf, isObject, type JsonObject, typeName } from "./json.js";
import { OPERATIONS } from "./review-shape.js";

export interface Mistake {
  message: string;
  fix?: string;
}

/** Gives what the value ought to be, unless it is that already. */
type Rule = (value: unknown) => string | undefined;

const DNS_NAME = /^(?=.{1,253}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;
// Segments that no URL parser or router rewrites.
const PATH = /^\/$|^(\/(?!\.\.?(\/|$))[\w.~-]+)+\/?$/;
const SERVER_PATHS = ["/healthz", "/readyz", "/metrics"];
const CONNECTION = /^(pods\/(exec|attach|portforward)|(pods|services|nodes)\/proxy)$/;

const must =
  (wanted: string, holds: (value: unknown) => boolean): Rule =>
  (value) =>
    holds(value) ? undefined : wanted;
const quoted = (choices: readonly string[]): string => choices.map((choice) => `"${choice}"`).join(", ");
const oneOf = (...choices: string[]): Rule =>
  must(`one of ${quoted(choices)}`, (value) => choices.includes(value as string));
const someOf = (choices: readonly string[]): Rule =>
  must(
    `an array of one or more of ${quoted(choices)}`,
    (value) => isTextList(value) && value.length > 0 && value.every((item) => choices.includes(item)),
  );
const listOf = (...fields: string[]): Rule =>
  must(
    `an array of { ${fields.join(", ")} }`,
    (value) =>
      Array.isArray(value) && value.every((item) => fields.every((field) => field in fieldsOf(item))),
  );
const dnsName = (example: string, leastParts: number): Rule =>
  must(
    `a lower-case DNS name${leastParts > 1 ? ` of at least ${leastParts} parts` : ""}, such as "${example}"`,
    (value) => typeof value === "string" && DNS_NAME.test(value) && value.split(".").length >= leastParts,
  );
// The apiserver ignores unknown fields, so `{ team: "a" }` would silently select everything.
const selector = must(
  'a label selector, such as { matchLabels: { team: "a" } }, with text for values',
  (value) =>
    isObject(value) &&
    Object.keys(value).every((key) => key === "matchLabels" || key === "matchExpressions") &&
    isObject(value.matchLabels ?? {}) &&
    isTextList(Object.values(value.matchLabels ?? {})) &&
    !listOf("key", "operator")(value.matchExpressions ?? []),
);

const COMMON: Record<string, Rule> = {
  name: dnsName("tokens.example.com", 1),
  path: must(
    `a path such as "/validate-pods", of letters, digits and "._~-", and none of ${quoted(SERVER_PATHS)}`,
    (value) => typeof value === "string" && PATH.test(value) && !SERVER_PATHS.includes(value),
  ),
  timeoutSeconds: must(
    "a whole number from 1 to 30",
    (value) => Number.isInteger(value) && Number(value) >= 1 && Number(value) <= 30,
  ),
  handle: must("a function", (value) => typeof value === "function"),
};

const ADMISSION: Record<string, Rule> = {
  ...COMMON,
  name: dnsName("limits.example.com", 3),
  resources: must(
    'an array of names, such as ["pods", "deployments.apps"]',
    (value) => isTextList(value) && !value.includes(""),
  ),
  operations: someOf(OPERATIONS),
  rules: listOf("apiGroups", "apiVersions", "operations", "resources"),
  failurePolicy: oneOf("Fail", "Ignore"),
  matchPolicy: oneOf("Exact", "Equivalent"),
  sideEffects: oneOf("None", "NoneOnDryRun"),
  namespaceSelector: selector,
  objectSelector: selector,
  matchConditions: listOf("name", "expression"),
  admissionReviewVersions: someOf(["v1", "v1beta1"]),
};

const OPTIONS: Record<HookKind, Record<string, Rule>> = {
  validating: ADMISSION,
  mutating: { ...ADMISSION, reinvocationPolicy: oneOf("Never", "IfNeeded") },
  authenticating: { ...COMMON, version: oneOf("v1", "v1beta1") },
  authorizing: {
    ...COMMON,
    // The apiserver does not start when two authorizers share a name.
    name: (value) =>
      value === "rbac" || value === "node"
        ? `another, such as "${value}.example.com": a built-in authorizer has that name`
        : dnsName("access.example.com", 1)(value),
    failurePolicy: oneOf("Deny", "NoOpinion"),
    matchConditions: listOf("expression"),
  },
  converting: { ...COMMON, crd: dnsName("widgets.example.com", 3) },
};

const REQUIRED = ["name", "path", "handle", "crd"];

export function isHookKind(value: unknown): value is HookKind {
  return typeof value === "string" && Object.hasOwn(OPTIONS, value);
}

/** The first thing that is wrong with a hook's options. */
export function findMistake(kind: HookKind, options: JsonObject): Mistake | undefined {
  const rules = OPTIONS[kind];
  const known = Object.keys(rules);
  const unknown = Object.keys(options).find((key) => !known.includes(key));
  if (unknown !== undefined) {
    const nearest = closest(unknown, known);
    const isNear = distance(unknown.toLowerCase(), nearest.toLowerCase()) <= 3;
    return {
      message: `${kind}() has no option "${unknown}".`,
      fix: isNear ? `Did you mean "${nearest}"?` : `Its options are ${known.join(", ")}.`,
    };
  }
  for (const [option, rule] of Object.entries(rules)) {
    const value = options[option];
    const wanted = value === undefined && !REQUIRED.includes(option) ? undefined : rule(value);
    if (wanted) return { message: `${option} is ${asWritten(value)}, but must be ${wanted}.` };
  }
  return "resources" in rules ? findUnreachable(options) : undefined;
}

/** Rules that the apiserver accepts and never matches. */
function findUnreachable(options: JsonObject): Mistake | undefined {
  const { resources = [], rules = [], operations = [] } = options as Record<string, string[] | undefined>;
  if (resources.length + rules.length === 0) {
    return {
      message: "it names no resources, so it would never be called.",
      fix: 'Add, for example, resources: ["pods"].',
    };
  }
  const connection = resources.find((resource) => CONNECTION.test(resource));
  if (connection && !operations.includes("CONNECT")) {
    return {
      message: `"${connection}" is only ever connected to, so the hook would not be called for it.`,
      fix: 'Add "CONNECT" to operations.',
    };
  }
  return undefined;
}

function asWritten(value: unknown): string {
  if (value === undefined) return "missing";
  return typeof value === "function" || typeof value === "bigint" ? typeName(value) : JSON.stringify(value);
}
