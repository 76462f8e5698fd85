import { readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { LabError } from "../system/errors.js";
import { shellWord } from "../system/shell.js";
import { statFile } from "./stamp.js";

const ENTRY_NAMES = ["webhook.ts", "webhook.mts", "webhook.js", "webhook.mjs"];
const CODE_FILE = /\.([cm]?[jt]s|[jt]sx)$/;

/** The real path of the webhook file that `path` names: the file itself, or a folder's `webhook.ts`. */
export function findEntry(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  const init =
    path === "." ? "hooklab init" : `hooklab init ${shellWord(CODE_FILE.test(path) ? dirname(path) : path)}`;
  const fix = `Give the path of a webhook file or its folder, or write one with: ${init}`;
  if (!stats) throw new LabError(`${path} does not exist.`, fix);
  if (!stats.isDirectory()) {
    // Only the native call gives the letter case on disk, which is how macOS reports a save.
    if (CODE_FILE.test(path)) return realpathSync.native(path);
    throw new LabError(
      `${path} is not a TypeScript or JavaScript file.`,
      "Give a webhook file or its folder. For another language use --exec, and for Rego --policy.",
    );
  }
  const entry = entryIn(path);
  if (entry) return realpathSync.native(entry);
  const below = readdirSync(path)
    .map((name) => join(path, name))
    .find(entryIn);
  throw new LabError(
    `There is no webhook.ts in ${resolve(path)}.`,
    below ? `There is one in ${below}: give that path, or run: cd ${shellWord(below)}` : fix,
  );
}

function entryIn(folder: string): string | undefined {
  return ENTRY_NAMES.map((name) => join(folder, name)).find(statFile);
}

/** The nearest file called `name` in `folder` or above it. */
export function findUpwards(folder: string, name: string): string | undefined {
  if (statFile(join(folder, name))) return join(folder, name);
  return folder === dirname(folder) ? undefined : findUpwards(dirname(folder), name);
}

/** The tsconfig nearest to the first webhook that has one. Without any, tsx looks from the working folder. */
export function findTsconfig(entries: readonly string[]): string | undefined {
  if (process.env.TSX_TSCONFIG_PATH) return resolve(process.env.TSX_TSCONFIG_PATH);
  const folders = [...entries.map((entry) => dirname(entry)), process.cwd()];
  return folders.map((folder) => findUpwards(folder, "tsconfig.json")).find(Boolean);
}

/** Files that decide how imports resolve and compile. After a save of one, nothing compiled is reused. */
export function findSettings(entries: readonly string[]): string[] {
  const besideEntries = entries.flatMap((entry) => {
    const folder = dirname(entry);
    const project = dirname(findUpwards(folder, "package.json") ?? entry);
    const packages = [
      "package.json",
      "package-lock.json",
      "node_modules/.package-lock.json",
      "pnpm-lock.yaml",
      "yarn.lock",
    ];
    return [
      join(folder, "tsconfig.json"),
      join(folder, "package.json"),
      ...packages.map((name) => join(project, name)),
    ];
  });
  return [...besideEntries, findTsconfig(entries) ?? []].flat();
}
