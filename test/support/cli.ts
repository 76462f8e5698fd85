import { mkdirSync, mkdtempSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { inject } from "vitest";
import { CLI } from "../../lab/system/package-files.js";

export { CLI };

/** Runs the built command to its end. It never throws: assert on `exitCode`, `stdout` and `stderr`. */
export function hooklab(
  args: string[],
  options: { cwd?: string; input?: string; env?: NodeJS.ProcessEnv } = {},
) {
  return execa(process.execPath, [CLI, ...args], { reject: false, input: "", ...options });
}

/** A new folder outside the checkout, holding these files. It is removed when the run ends. */
export function folderWith(files: Record<string, string | Buffer> = {}) {
  const folder = realpathSync(mkdtempSync(join(inject("scratchRoot"), "t-")));
  for (const [name, content] of Object.entries(files)) save(join(folder, name), content);
  return folder;
}

/** Saves as most editors do: write beside the file, then rename. */
export function save(file: string, content: string | Buffer) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(`${file}.saving`, content);
  renameSync(`${file}.saving`, file);
}
