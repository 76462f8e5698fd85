import type { Decision } from "../session/events.js";
import type { Problem } from "../system/errors.js";
import type { Verdict } from "../trial/verdict.js";
import { colour, printable, printableBlock } from "./terminal.js";

const COLOURS: Record<Verdict | Decision, (text: string) => string> = {
  allowed: colour.green,
  authenticated: colour.green,
  converted: colour.green,
  patched: colour.cyan,
  denied: colour.red,
  rejected: colour.red,
  failed: colour.yellow,
  error: colour.yellow,
  "not-called": colour.dim,
  "no-opinion": colour.dim,
};

export function formatVerdict(verdict: Verdict | Decision): string {
  return COLOURS[verdict](verdict.replace("-", " "));
}

/** Indented lines on what went wrong in one call. */
export function formatTrouble(
  { failure, problems = [] }: { failure?: { message: string; stack?: string }; problems?: Problem[] },
  indent: string,
  /** What the line above has said already. */
  shown?: string,
): string[] {
  const detail = failure?.stack ?? (failure?.message === shown ? undefined : failure?.message);
  return [
    ...(detail ? [colour.yellow(printableBlock(detail, indent))] : []),
    ...problems.map(({ message, fix = "" }) =>
      colour.yellow(printableBlock([message.replace(/\.?$/, "."), fix].join(" "), indent)),
    ),
  ];
}

export function formatHint(hint: string): string {
  return `  ${colour.cyan("hint:")} ${printable(hint)}`;
}

export function formatDiff(diff: string, indent: string): string {
  const paint = (line: string): string =>
    indent +
    (line.startsWith("+") ? colour.green(line) : line.startsWith("-") ? colour.red(line) : colour.dim(line));
  return printableBlock(diff).split("\n").map(paint).join("\n");
}

export function formatNote(note: string): string {
  return `${colour.cyan("note:")} ${printable(note)}`;
}
