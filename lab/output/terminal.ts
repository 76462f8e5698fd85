import picocolors from "picocolors";
import { stringifyExactly } from "../authoring/large-integers.js";

/** Colours only for a terminal or on request: picocolors alone would also colour piped output in CI. */
export const colour: ReturnType<typeof picocolors.createColors> = picocolors.createColors(
  !process.env.NO_COLOR && (Boolean(process.stdout.isTTY) || Number(process.env.FORCE_COLOR) > 0),
);

/** Text from a user or a cluster, on one line, with control characters spelled out. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, (character) =>
    character === "\n" ? "\\n" : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** As `printable`, for a message of several lines, which are joined with semicolons. */
export function oneLine(message: string): string {
  return printable(message.replaceAll("\n", "; "));
}

/** As `printable`, but line breaks are kept and every line is indented. */
export function printableBlock(text: string, indent = ""): string {
  return text
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => indent + printable(line.replaceAll("\t", "  ")))
    .join("\n");
}

export function formatMs(ms: number): string {
  if (ms >= 10_000) return `${(ms / 1000).toFixed(1)} s`;
  return `${ms < 10 ? ms.toFixed(1) : Math.round(ms)} ms`;
}

export function print(text = ""): void {
  process.stdout.write(`${text}\n`);
}

/** One JSON value on one line. */
export function printJson(value: unknown): void {
  print(stringifyExactly(value));
}
