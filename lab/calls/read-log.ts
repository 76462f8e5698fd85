import { existsSync } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import { join } from "node:path";
import { isHookKind } from "../authoring/check-definition.js";
import { isTextList } from "../authoring/check-verdict.js";
import { isNestedDeeperThan, NESTING_LIMIT } from "../authoring/json.js";
import { findReviewProblem } from "../authoring/review-shape.js";
import type { CallEvent, Decision } from "../session/events.js";
import { describeError, errorCode, LabError } from "../system/errors.js";
import { findStateDirectory } from "../system/state-directory.js";
import { DECISIONS } from "./filter.js";
import { LOG_FILE, OLDER_LOG_FILE } from "./log.js";
import { LOG_FORMAT, parseLogLine, startsLikeRecord, storedRequestOf } from "./log-line.js";

export interface LogSource {
  /** Oldest first. */
  files: string[];
  /** Is told of each line that is passed over, such as one that a crash cut short. */
  onDamage?(file: string, line: number): void;
}

// A call holds a review of at most 7 MiB, with its reply and its patch.
const LONGEST_RECORD = 64 * 2 ** 20;

/** The log of the lab that ran in `directory` or above it. */
export function findLogFiles(directory: string): string[] {
  const state = findStateDirectory(directory, LOG_FILE) ?? findStateDirectory(directory, OLDER_LOG_FILE);
  if (state) return [OLDER_LOG_FILE, LOG_FILE].map((name) => join(state, name)).filter(existsSync);
  throw nothingRecorded(`There is no call log in ${directory} or above it.`);
}

export function nothingRecorded(message: string): LabError {
  return new LabError(
    message,
    "While hooklab dev runs, send one with hooklab try FILE or hooklab kubectl. The examples that dev tries by itself are not recorded.",
  );
}

/** The calls in logs and fixtures, one at a time, so memory does not grow with their size. */
export async function* readCalls({ files, onDamage }: LogSource): AsyncGenerator<CallEvent> {
  // All are opened first, because a running lab may rotate them meanwhile.
  const handles: FileHandle[] = [];
  try {
    for (const file of files) handles.push(await openLog(file));
    for (const [index, handle] of handles.entries()) yield* readFile(files[index] ?? "", handle, onDamage);
  } finally {
    await Promise.all(handles.map((handle) => handle.close()));
  }
}

async function* readFile(
  file: string,
  handle: FileHandle,
  onDamage: LogSource["onDamage"],
): AsyncGenerator<CallEvent> {
  let lineNumber = 0;
  let isOurs = false;
  let hasCall = false;
  for await (const lines of readRecords(file, handle)) {
    for (const line of lines) {
      lineNumber++;
      const text = line.trim();
      if (text === "") continue;
      const record = parseLogLine(text);
      if (Number(record.format) > LOG_FORMAT) {
        throw new LabError(
          `${file}:${lineNumber}: this call is in format ${record.format}, and this hooklab reads up to ${LOG_FORMAT}.`,
          "Upgrade hooklab.",
        );
      }
      if (storedRequestOf(record) === undefined && isNestedDeeperThan(record.request, NESTING_LIMIT)) {
        throw new LabError(
          `${file}:${lineNumber}: the request is nested more than ${NESTING_LIMIT} levels deep.`,
        );
      }
      // The output of `dev --json` is a log too, with other events among the calls.
      const isOtherEvent = typeof record.event === "string" && record.event !== "call";
      isOurs ||= typeof record.event === "string" || startsLikeRecord(text);
      if (isCall(record)) {
        hasCall = true;
        yield record as unknown as CallEvent;
      } else if (text.includes("\n")) throw brokenFixture(file, text);
      else if (!isOurs) {
        throw new LabError(
          `${file}:${lineNumber}: this is not a recorded call.`,
          "Give a log from .hooklab, the output of hooklab calls --json, or a fixture from hooklab calls --save.",
        );
      } else if (!isOtherEvent) onDamage?.(file, lineNumber);
    }
  }
  // A log may be empty. An empty fixture would let a test pass without it.
  if (!hasCall && /\.json$/i.test(file)) throw holdsNoCall(file);
}

export function holdsNoCall(file: string): LabError {
  return new LabError(`${file} holds no call.`, "Write one with: hooklab calls ID --save FILE");
}

/** Batches of lines. A fixture is indented for people to read, so it comes as one. */
async function* readRecords(file: string, handle: FileHandle): AsyncGenerator<string[]> {
  let rest = "";
  let isFixture: boolean | undefined;
  for await (const chunk of handle.createReadStream({ encoding: "utf8", autoClose: false })) {
    isFixture ??= /^\s*\{\s*\n\s+"/.test(chunk);
    const [first = "", ...others]: string[] = isFixture ? [chunk] : chunk.split("\n");
    rest += first;
    if (rest.length > LONGEST_RECORD) {
      throw new LabError(`${file}: a record is longer than 64 MiB.`, "Check that this is a call log.");
    }
    if (others.length === 0) continue;
    const lines = [rest, ...others];
    rest = lines.pop() ?? "";
    yield lines;
  }
  yield [rest];
}

/** Unlike a line of a log, a fixture is never passed over: a test would pass without it. */
function brokenFixture(file: string, text: string): LabError {
  let why: string;
  try {
    const { kind, request } = JSON.parse(text);
    const problem = isHookKind(kind) && findReviewProblem(kind, request);
    why = problem ? `in its request, ${problem}` : "a field is missing or of the wrong type";
  } catch (error) {
    why = describeError(error).message;
  }
  return new LabError(
    `${file} is not a valid fixture: ${why}.`,
    "Correct it, or save it again with hooklab calls --save.",
  );
}

async function openLog(file: string): Promise<FileHandle> {
  const handle = await open(file).catch((cause) => {
    const why = errorCode(cause) === "ENOENT" ? "no such file" : `cannot be read (${errorCode(cause)})`;
    throw new LabError(`${file}: ${why}.`, "Check the path.", { cause });
  });
  if (!(await handle.stat()).isDirectory()) return handle;
  await handle.close();
  throw new LabError(`${file} is a folder.`, "Name the log or fixture files themselves.");
}

/** Logs get edited by hand, so each field that a reader relies on is checked. */
function isCall(record: Record<string, unknown>): boolean {
  const { event, id, kind, hook, path, operation, decision, time, ms, warnings, patch, problems } = record;
  const { message, resource, namespace, name, user, fault } = record;
  return (
    event === "call" &&
    isHookKind(kind) &&
    DECISIONS.includes(decision as Decision) &&
    isTextList([hook, path, operation, time]) &&
    isTextList([message, resource, namespace, name, user, fault].map((text) => text ?? "")) &&
    isTextList(warnings ?? []) &&
    Array.isArray(patch ?? []) &&
    Array.isArray(problems ?? []) &&
    [id, ms, Date.parse(time as string)].every(Number.isFinite) &&
    (storedRequestOf(record) !== undefined || findReviewProblem(kind, record.request) === undefined)
  );
}
