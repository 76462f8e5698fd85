import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { fieldsOf } from "../authoring/json.js";
import { parseJson } from "../calls/redact.js";
import { LabError } from "../system/errors.js";

/** Contents by path within the export. */
export type ExportFiles = Map<string, string | Uint8Array>;

// Holds the checksum of each file as it was written, which tells an older export from the user's own work.
const RECORD_FILE = ".hooklab-export.json";

/**
 * Writes an export over an earlier one, and returns the files that it kept: those that the user has edited
 * and in which the export has nothing new. Without `force`, it writes nothing if that would lose an edit.
 */
export function writeExport(folder: string, files: ExportFiles, { force }: { force?: boolean }): string[] {
  const earlier = readRecord(folder);
  const checksums = Object.fromEntries([...files].map(([name, content]) => [name, checksumOf(content)]));
  const onDisk = (name: string): string | undefined =>
    existsSync(join(folder, name)) ? checksumOf(readFileSync(join(folder, name))) : undefined;

  const edited = [...files.keys()].filter(
    (name) => !force && ![undefined, earlier[name], checksums[name]].includes(onDisk(name)),
  );
  const conflicts = edited.filter((name) => earlier[name] !== checksums[name]);
  if (conflicts.length > 0) {
    throw new LabError(
      `The export would overwrite your own work in ${conflicts.map((name) => join(folder, name)).join(", ")}.`,
      "Export to another folder with --out and carry your edits over, or pass --force.",
    );
  }
  for (const [name, checksum] of Object.entries(earlier)) {
    if (!files.has(name) && !name.includes("..") && onDisk(name) === checksum) rmSync(join(folder, name));
  }
  const record = `${JSON.stringify({ version: 1, files: checksums }, null, 2)}\n`;
  writeFiles(folder, new Map([...files].filter(([name]) => !edited.includes(name))).set(RECORD_FILE, record));
  return edited;
}

export function writeFiles(folder: string, files: ExportFiles): void {
  for (const [name, content] of files) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileAtomic.sync(join(folder, name), Buffer.from(content), { fsync: false });
  }
}

function readRecord(folder: string): Record<string, unknown> {
  const file = join(folder, RECORD_FILE);
  return existsSync(file) ? fieldsOf(fieldsOf(parseJson(readFileSync(file, "utf8"))).files) : {};
}

function checksumOf(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}
