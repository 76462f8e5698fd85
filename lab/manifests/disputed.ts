import { countLines } from "./document.js";
import { errorAt, type Place } from "./limits.js";

// Text that js-yaml and kubectl read differently is refused, since quotes or `---` make it mean one thing.

/** kubectl ends a line at these and js-yaml does not, so a comment could hide a field from us. */
export function refuseHiddenBreaks(text: string, { file, line }: Place): void {
  const found = /[\u0085\u2028\u2029]/.exec(text);
  if (!found) return;
  const code = found[0].charCodeAt(0).toString(16).padStart(4, "0");
  throw errorAt(
    { file, line: line + countLines(text, 0, found.index) },
    `holds an invisible line break (U+${code})`,
    `Remove it, or write \\u${code} inside double quotes.`,
  );
}

/** The text above a `...` line. kubectl drops what follows it, up to the next `---`. */
export function upToEndMark(text: string, { file, line }: Place): string {
  const end = text.search(/^\.\.\.(?=\s|$)/m);
  if (end < 0) return text;
  const rest = text.slice(end).replace(/^\.\.\.(?=\s|$)|^%YAML .*|#.*/gm, "");
  const stray = rest.search(/\S/);
  if (stray < 0) return text.slice(0, end);
  throw errorAt(
    { file, line: line + countLines(text, 0, end) + countLines(rest, 0, stray) },
    "kubectl would drop this text, because it follows `...`",
    "Start the next document with `---`.",
  );
}

const QUOTE = "Quote it to make it text.";
const COLON_AGAINST_MARK = /:[,[\]{}]/y;
const FLOW_END = /\s*[,\]}]/y;
const KEY_END = /[ \t]*:/y;
const INTEGER = /^[-+]?(?:0x[\da-f_]+|[\dob_]+)$/i;

/** Why kubectl would make something else of the scalar between `start` and `end`, if it would. */
export function disputeScalar(
  value: unknown,
  text: string,
  start: number,
  end: number,
): [cause: string, fix: string] | undefined {
  const isBefore = (pattern: RegExp): boolean => {
    pattern.lastIndex = end;
    return pattern.test(text);
  };
  if (text[end - 1] === '"' || text[end - 1] === "'") return undefined;
  if (isBefore(COLON_AGAINST_MARK))
    return [
      `kubectl takes the colon of \`${value}:\` for text`,
      "Put a space after it for a key, or quote the whole value.",
    ];
  if (typeof value === "string")
    return value[0] === "?" && isBefore(FLOW_END)
      ? [`kubectl takes \`${value}\` for a key`, QUOTE]
      : undefined;
  if (typeof value !== "number" || !isBefore(KEY_END)) return undefined;
  // kubectl writes any other number as a 32-bit float, with an exponent outside this range.
  const written = text.slice(start, end).trim().split(/\s/).at(-1) ?? "";
  const size = Math.abs(value);
  const isKept = INTEGER.test(written)
    ? Number.isSafeInteger(value)
    : Number(value.toPrecision(6)) === value && (size === 0 || (size >= 1e-4 && size < 1e6));
  return isKept ? undefined : [`kubectl would not keep the key ${written} as written`, QUOTE];
}
