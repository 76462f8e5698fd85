import { counted } from "../../output/counted.js";
import { LabError } from "../../system/errors.js";

/** An assertion of a gator suite. */
export interface Assertion {
  /** A count, or whether there are any. Unquoted, `yes` and `no` arrive as booleans. */
  violations?: number | boolean | string;
  /** A regular expression that picks the violations to count. */
  message?: string;
}

/** Why the messages break the assertion, if they do. */
export function findBreach(
  { violations, message }: Assertion,
  messages: readonly string[],
): string | undefined {
  const wanted =
    violations === "no" || violations === false ? 0 : violations === "yes" ? true : (violations ?? true);
  if (typeof wanted === "string")
    throw new LabError(`\`violations\` must be yes, no or a count without quotes, but is "${wanted}"`);
  const pattern = toRegExp(message ?? "");
  const count = messages.filter((text) => pattern.test(text)).length;
  if (wanted === true ? count > 0 : count === wanted) return undefined;
  const expected = wanted === true ? "at least 1 violation" : counted(wanted, "violation");
  const summary = `expected ${expected}${message ? ` matching /${message}/` : ""}, but got ${count}`;
  return [summary, ...messages.map((text) => `- ${text}`)].join("\n");
}

/** Go's patterns set flags inline and name groups with `?P`. */
function toRegExp(pattern: string): RegExp {
  const [inline = "", flags] = /^\(\?([ims]+)\)/.exec(pattern) ?? [];
  return new RegExp(pattern.slice(inline.length).replaceAll("(?P<", "(?<"), flags);
}
