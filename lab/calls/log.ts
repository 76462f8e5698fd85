import { appendFileSync, closeSync, fchmodSync, fstatSync, openSync, readSync, renameSync } from "node:fs";
import { join } from "node:path";
import type { EventStream } from "../session/events.js";
import { describeError } from "../system/errors.js";
import { formatLogLine } from "./log-line.js";

export const LOG_FILE = "calls.jsonl";
export const OLDER_LOG_FILE = "calls.1.jsonl";

// Each of the two files holds about 10,000 calls for ordinary Pods.
const FILE_LIMIT_BYTES = 32 * 2 ** 20;

/** Appends each call to the log. Writes are not buffered, so a crash loses at most the line in hand. */
export function recordCalls(
  stateDirectory: string,
  events: EventStream,
  fileLimitBytes: number = FILE_LIMIT_BYTES,
): { close(): Promise<void> } {
  const path = join(stateDirectory, LOG_FILE);
  let file: number | undefined;
  let isFailing = false;

  const closeFile = (): void => {
    if (file !== undefined) closeSync(file);
    file = undefined;
  };
  const open = (): number => {
    file = openSync(path, "a+", 0o600);
    const stats = fstatSync(file);
    if (stats.isFile()) fchmodSync(file, 0o600);
    // The last writer may have stopped in the middle of a line.
    const last = Buffer.from("\n");
    if (stats.size > 0) readSync(file, last, 0, 1, stats.size - 1);
    if (last.toString() !== "\n") appendFileSync(file, "\n");
    return file;
  };
  const append = (line: Buffer): void => {
    // Deleting the log is how a user clears it.
    if (file !== undefined && fstatSync(file).nlink === 0) closeFile();
    const { size } = fstatSync(file ?? open());
    if (size > 0 && size + line.length > fileLimitBytes) {
      closeFile();
      renameSync(path, join(stateDirectory, OLDER_LOG_FILE));
    }
    appendFileSync(file ?? open(), line);
  };

  const attempt = (write: () => unknown): void => {
    try {
      write();
      isFailing = false;
    } catch (error) {
      closeFile();
      if (isFailing) return;
      isFailing = true;
      const message = `Calls are answered but not recorded until ${path} can be written: ${describeError(error).message}`;
      events.emit({ event: "notice", message });
    }
  };

  // An empty log is an answer too: no hook has been called.
  attempt(open);
  const unsubscribe = events.subscribe((event) => {
    if (event.event === "call") attempt(() => append(Buffer.from(formatLogLine(event))));
  });
  return {
    async close() {
      unsubscribe();
      closeFile();
    },
  };
}
