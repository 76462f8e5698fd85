import { resolve, sep } from "node:path";
import type { LoadProblem } from "../runner/protocol.js";
import { statFile } from "../runner/stamp.js";

const PLACE = /([^\s"'(]+\.\w+):(\d+)(?::(\d+))?/;
const PYTHON_FRAME = /^ +File "(.+)", line (\d+)/;

/** Whether this is the line of a traceback, or of a Go panic, that says what went wrong. */
export function namesException(line: string): boolean {
  return /^[\w.]*(Error|Exception)(: |$)|\bpanic\b[^(]*: /.test(line);
}

/** How a program ended, with its last lines and the place in the user's code that they point at. */
export function describeDeath(how: string, lines: string[]): LoadProblem {
  const matches = (pattern: RegExp): string[][] =>
    lines.map((line) => pattern.exec(line) ?? []).filter(([, file]) => file && statFile(file));
  // Python tells the story from its beginning, so the place and the cause come last.
  const frame = matches(PYTHON_FRAME).findLast(([, file = ""]) => isOwn(resolve(file)));
  const cause = frame && lines.findLast(namesException);
  const [, file, line, column] = frame ?? matches(PLACE)[0] ?? [];
  const place = file && {
    file: resolve(file),
    line: Number(line),
    column: column ? Number(column) : undefined,
  };
  const heading = `The program ${how}${lines.length > 0 ? ":" : ""}${cause ? ` ${cause}` : ""}`;
  return { message: [heading, ...lines.filter((text) => text !== cause)].join("\n"), ...place };
}

function isOwn(file: string): boolean {
  return file.startsWith(process.cwd() + sep) && !file.includes("site-packages");
}
