import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runAfterExit } from "./reaper.js";

export interface ScratchDirectory {
  path: string;
  remove(): void;
}

// A socket path holds 104 bytes on macOS and 108 on Linux. This leaves room for our own names.
const LONGEST_PARENT = 60;

/** A private (0700) folder, short enough for sockets, that is removed after any exit. */
export function createScratchDirectory(within: string = tmpdir()): ScratchDirectory {
  const wanted = realpathSync(within);
  // Callers compare real paths, and on macOS /tmp is a link.
  const parent = Buffer.byteLength(wanted) > LONGEST_PARENT ? realpathSync("/tmp") : wanted;
  const path = mkdtempSync(join(parent, "hooklab-"));
  const withdraw = runAfterExit(["rm", "-rf", "--", path]);
  return {
    path,
    remove() {
      rmSync(path, { recursive: true, force: true, maxRetries: 3 });
      withdraw();
    },
  };
}
