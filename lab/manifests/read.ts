import {
  closeSync,
  fstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  realpathSync,
  statSync,
} from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import type { Manifest } from "../cluster/objects.js";
import { errorCode, LabError } from "../system/errors.js";
import { MAX_FILE_BYTES, tooLarge } from "./limits.js";
import { parseManifests } from "./parse.js";
import { meantName } from "./spelling.js";

/** The `file` of what was read from standard input. */
export const STDIN = "<stdin>";

const MANIFEST_NAME = /\.(ya?ml|json)$/i;

/** The objects in files, folders and `-` (standard input), in order. Throws at the first bad file. */
export async function readManifests(paths: readonly string[]): Promise<Manifest[]> {
  const found: Manifest[][] = [];
  for (const file of listFiles(paths)) {
    found.push(
      file === "-" ? parseManifests(await readStdin(), STDIN) : parseManifests(readText(file), file),
    );
  }
  return found.flat();
}

/** Each path once, with a folder replaced by the files below it whose names match, sorted by name. */
export function listFiles(paths: readonly string[], name: RegExp = MANIFEST_NAME): string[] {
  const files = new Set<string>();
  const visited = new Set<string>();

  function walk(folder: string): void {
    // A link may lead back to a folder above it.
    const real = realpathSync.native(folder);
    if (visited.has(real)) return;
    visited.add(real);
    const prefix = join(folder, sep).replace(/^\.\/$/, "");
    const entries = attempt(folder, () => readdirSync(folder, { withFileTypes: true }));
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      if (entry.name.startsWith(".") || entry.name === "node_modules") continue;
      const path = prefix + entry.name;
      const target = entry.isSymbolicLink()
        ? attempt(path, () => statSync(path, { throwIfNoEntry: false }))
        : entry;
      if (target?.isDirectory()) walk(path);
      // A broken link is kept, so that reading it fails aloud.
      else if (name.test(entry.name) && (target?.isFile() ?? true)) files.add(path);
    }
  }

  for (const path of paths) {
    if (path !== "-" && attempt(path, () => statSync(path)).isDirectory()) walk(path);
    else files.add(path);
  }
  return [...files];
}

const smallFile = Buffer.allocUnsafe(256 * 1024);

/** Synchronous, because thousands of small files read several times faster that way. */
export function readText(file: string): string {
  return attempt(file, () => {
    const descriptor = openSync(file, "r");
    try {
      // Most files fit one buffer, which spares them a `stat` and an allocation.
      let size = 0;
      for (let length = 1; length > 0 && size < smallFile.length; size += length) {
        length = readSync(descriptor, smallFile, size, smallFile.length - size, null);
      }
      if (size < smallFile.length) return smallFile.toString("utf8", 0, size);
      if (fstatSync(descriptor).size > MAX_FILE_BYTES) throw tooLarge(file);
      return Buffer.concat([smallFile, readFileSync(descriptor)]).toString();
    } finally {
      closeSync(descriptor);
    }
  });
}

export async function readStdin(): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    size += chunk.length;
    if (size > MAX_FILE_BYTES) throw tooLarge(STDIN);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

/** For a path that does not exist, a question that names a neighbour with nearly its name. */
export function suggestPath(path: string): string | undefined {
  try {
    const meant = meantName(basename(path), readdirSync(dirname(path)));
    return meant && `Did you mean ${join(dirname(path), meant)}?`;
  } catch {
    return undefined;
  }
}

function attempt<Result>(path: string, read: () => Result): Result {
  try {
    return read();
  } catch (cause) {
    if (cause instanceof LabError) throw cause;
    if (errorCode(cause) === "ENOENT")
      throw new LabError(`${path}: no such file or folder`, suggestPath(path) ?? "Check the path.", {
        cause,
      });
    throw new LabError(
      `${path}: cannot be read (${errorCode(cause)})`,
      "Check the path and its permissions.",
      { cause },
    );
  }
}
