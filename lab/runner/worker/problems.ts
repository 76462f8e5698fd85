import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { describeError } from "../../system/errors.js";
import type { Failure, LoadProblem } from "../protocol.js";
import { statFile } from "../stamp.js";
import { isUserFile } from "./recorder.js";

type Place = Pick<LoadProblem, "file" | "line" | "column">;

/** A stack with only the frames in the user's own files, or nothing where it has none. */
export function userStack(stack: string | undefined): string | undefined {
  const lines = stack?.split("\n") ?? [];
  if (!lines.some(placeOfFrame)) return undefined;
  return lines.filter((line) => !/^\s+at /.test(line) || placeOfFrame(line)).join("\n");
}

export function describeThrown(error: unknown): Failure {
  return { message: describeError(error).message, stack: userStack((error as Error | undefined)?.stack) };
}

/** Finds the file and line behind whatever loading `entry` threw. */
export function describeLoadError(error: unknown, entry: string): LoadProblem {
  const { message, fix } = describeError(error);
  const {
    importer,
    specifier,
    code,
    path,
    name,
    stack = "",
  } = Object(error) as Record<string, string | undefined>;

  const syntax = /^(.+?):(\d+):(\d+): ERROR: (.*)$/m.exec(message);
  if (syntax) {
    const [, file, line, column, text = ""] = syntax;
    const place = { file, line: Number(line), column: Number(column) + 1 };
    if (!text.startsWith("Top-level await")) return { message: text, ...place };
    return {
      message: "Top-level await needs an ES module, and this file is loaded as CommonJS",
      fix: 'Add "type": "module" to package.json.',
      ...place,
    };
  }
  if (importer && specifier) {
    const place = placeOfText(importer, specifier);
    if (!code?.includes("NOT_FOUND")) return { message, ...place };
    const advice = /^[./]/.test(specifier) ? "Create the file" : "Install the package";
    return { message: `Cannot find "${specifier}"`, fix: `${advice}, or correct the import.`, ...place };
  }
  if (name === "SyntaxError" && path?.endsWith(".json")) {
    return { message: message.replace(`${path}: `, ""), file: path };
  }
  const exportName = /does not provide an export named '(.*)'/.exec(message)?.[1];
  const linked = /^(.+):\d+\n/.exec(stack)?.[1];
  if (exportName && linked) return { message, ...placeOfText(toPath(linked), exportName) };

  const place = stack.split("\n").map(placeOfFrame).find(Boolean) ?? { file: entry };
  return {
    message: message.replace(`${entry}: `, ""),
    fix,
    stack: fix ? undefined : userStack(stack),
    ...place,
  };
}

function placeOfFrame(frame: string): Place | undefined {
  const match = /^\s+at (?:async )?(?:.*? \()?((?:file:\/\/)?\/.*):(\d+):(\d+)\)?$/.exec(frame);
  const file = toPath(match?.[1] ?? "");
  return match && isUserFile(file) ? { file, line: Number(match[2]), column: Number(match[3]) } : undefined;
}

/** Node names only the compiled line for a bad import, so the source is searched for it. */
function placeOfText(file: string, text: string): Place {
  const lines = statFile(file) ? readFileSync(file, "utf8").split("\n") : [];
  const quoted = lines.findIndex((line) => line.includes(`"${text}"`) || line.includes(`'${text}'`));
  const index = quoted >= 0 ? quoted : lines.findIndex((line) => line.includes(text));
  return { file, line: index >= 0 ? index + 1 : undefined };
}

function toPath(location: string): string {
  return location.startsWith("file:") ? fileURLToPath(location) : location;
}
