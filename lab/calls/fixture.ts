import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { CallEvent } from "../session/events.js";
import { describeError, errorCode, LabError } from "../system/errors.js";
import { LOG_FORMAT } from "./log-line.js";

/** A call as a file to commit: a log record, indented, without the stack, whose paths are this machine's. */
export function formatFixture(call: CallEvent): string {
  const failure = call.failure && { message: call.failure.message };
  return `${JSON.stringify({ format: LOG_FORMAT, ...call, failure }, null, 2)}\n`;
}

/** Writes a fixture, and never over an existing file. */
export function saveFixture(call: CallEvent, file: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, formatFixture(call), { flag: "wx" });
  } catch (cause) {
    // Half a fixture would be in the way of the next attempt.
    if ((cause as NodeJS.ErrnoException).syscall === "write") rmSync(file);
    const { message, fix = "Choose another name." } = describeError(cause);
    const why = errorCode(cause) === "EEXIST" ? "it already exists" : message;
    throw new LabError(`Cannot write ${file}: ${why}.`, fix, { cause });
  }
}
