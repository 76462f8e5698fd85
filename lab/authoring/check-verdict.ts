import type { HookKind } from "./hook-spec.js";
import { fieldsOf, isObject, type JsonObject, typeName } from "./json.js";
import type { Verdict } from "./verdicts.js";

/** The handler ran to its end but its result cannot be sent. Its stack would show only our code. */
export class UnusableResult extends Error {}

const ACCEPTED = {
  validating: { verdicts: ["allow", "deny"], advice: "return allow() or deny(message)" },
  mutating: {
    verdicts: ["allow", "deny"],
    advice: "edit `object` in place and return nothing, allow() or deny(message)",
  },
  authenticating: {
    verdicts: ["authenticated", "deny"],
    advice: "return authenticated(user) or deny(message)",
  },
  authorizing: {
    verdicts: ["allow", "deny", "no-opinion"],
    advice: "return allow(), deny(message) or noOpinion()",
  },
  converting: {
    verdicts: ["deny"],
    advice: "edit `object` in place, or return the converted object or deny(message)",
  },
} as const satisfies Record<HookKind, { verdicts: Verdict["verdict"][]; advice: string }>;

type VerdictOf<Kind extends HookKind> = Extract<
  Verdict,
  { verdict: (typeof ACCEPTED)[Kind]["verdicts"][number] }
>;

/** Nothing checks types when a webhook runs, and under `failurePolicy: Ignore` a malformed denial admits. */
export function checkVerdict<Kind extends HookKind>(kind: Kind, result: unknown): VerdictOf<Kind> {
  const { verdicts, advice } = ACCEPTED[kind];
  const fields = fieldsOf(result);
  if (!verdicts.some((verdict) => verdict === fields.verdict)) {
    const what = typeof fields.verdict === "string" ? `the verdict "${fields.verdict}"` : typeName(result);
    const problem = result === undefined ? "no verdict" : what;
    throw new UnusableResult(`the handler returned ${problem}: ${advice}`);
  }
  const flaw = fields.verdict === "authenticated" ? findUserFlaw(fields) : findFlaw(fields);
  if (flaw) throw new UnusableResult(`the handler returned a verdict that cannot be sent: ${flaw}`);
  return result as VerdictOf<Kind>;
}

function findFlaw({
  verdict,
  message,
  code = 403,
  reason,
  warnings,
  auditAnnotations,
}: JsonObject): string | undefined {
  if (verdict === "deny" ? !isText(message) : !optional(message, isText)) {
    return `its message must be text, not ${typeName(message)}`;
  }
  if (!Number.isInteger(code) || Number(code) < 400 || Number(code) > 599)
    return "code must be from 400 to 599";
  if (!optional(reason, isText)) return "reason must be text";
  if (!optional(warnings, isTextList)) return "warnings must be an array of text";
  if (!optional(auditAnnotations, mapOf(isText))) return "auditAnnotations must map names to text";
  return undefined;
}

function findUserFlaw({ user, audiences }: JsonObject): string | undefined {
  const { username, uid, groups, extra } = fieldsOf(user);
  if (!isText(username) || username === "") return "the user needs a username";
  if (!optional(uid, isText)) return `the user's uid must be text, not ${typeName(uid)}`;
  if (!optional(groups, isTextList)) return "the user's groups must be an array of text";
  if (!optional(extra, mapOf(isTextList))) return "the user's extra must map names to arrays of text";
  if (!optional(audiences, isTextList)) return "audiences must be an array of text";
  return undefined;
}

type Check = (value: unknown) => boolean;

function optional(value: unknown, check: Check): boolean {
  return value === undefined || check(value);
}

function isText(value: unknown): boolean {
  return typeof value === "string";
}

export function isTextList(value: unknown): value is string[] {
  return Array.isArray(value) && value.every(isText);
}

function mapOf(check: Check): Check {
  return (value) => isObject(value) && Object.values(value).every(check);
}
