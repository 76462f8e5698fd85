import { randomBytes } from "node:crypto";
import { readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { now } from "../system/clock.js";

/** A place in a file of the scratch copy where a mark shows in the decision. */
export interface Edit {
  file: string;
  before: string;
  after: string;
}

export interface SavedMark {
  mark: string;
  /** From `now()`, just before the file took its new content. */
  savedAt: number;
}

let marksMade = 0;

/** Appends a statement, which any TypeScript or JavaScript file can take. */
export function appendingEdit(file: string): Edit {
  return { file, before: `${readFileSync(file, "utf8")}\n;globalThis.hooklabCycleMark = "`, after: '";\n' };
}

/** Saves a mark that no compiler can have cached, as editors do: write beside the file, then rename. */
export function saveMark({ file, before, after }: Edit, mark = newMark()): SavedMark {
  writeFileSync(`${file}~`, before + mark + after, { mode: statSync(file, { throwIfNoEntry: false })?.mode });
  const savedAt = now();
  renameSync(`${file}~`, file);
  return { mark, savedAt };
}

/** Its length varies, because Python trusts its cache of a file with the same size and second. */
function newMark(): string {
  return `z${randomBytes(4 + (marksMade++ % 8)).toString("hex")}`;
}
