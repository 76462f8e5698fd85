import { existsSync, lstatSync, mkdirSync, readlinkSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { TSCONFIG } from "../scaffold/project.js";
import { CLI, packageFile } from "../system/package-files.js";

/** What the exercises import, besides hooklab. Node's types come with @kubernetes/client-node. */
const PACKAGES = ["ldapts", "@types/node"];

/** Where the course folder's own `hooklab` command is. */
export const BIN_FOLDER = "node_modules/.bin";

/** Makes the folder a TypeScript project that an editor understands, with no `npm install`. */
export function provideProject(folder: string): void {
  const settings = {
    "package.json": JSON.stringify({ name: "hooklab-course", private: true, type: "module" }, null, 2),
    "tsconfig.json": JSON.stringify({ ...TSCONFIG, exclude: ["backups", "*/deploy"] }, null, 2),
    ".gitignore": ["node_modules/", "*.key", "*.secret.yaml"].join("\n"),
  };
  for (const [name, text] of Object.entries(settings)) {
    if (!existsSync(join(folder, name))) writeFileSync(join(folder, name), `${text}\n`);
  }
  link(packageFile(), join(folder, "node_modules/hooklab"));
  link(CLI, join(folder, BIN_FOLDER, "hooklab"));
  for (const name of PACKAGES) {
    const target = findPackage(name);
    if (target) link(target, join(folder, "node_modules", name));
  }
}

/** A package's `exports` may hide its folder from `resolve`. */
function findPackage(name: string): string | undefined {
  const require = createRequire(import.meta.url);
  const places = [require, createRequire(require.resolve("@kubernetes/client-node"))];
  return places
    .flatMap(({ resolve }) => resolve.paths(name) ?? [])
    .map((modules) => join(modules, name))
    .find(existsSync);
}

/** Follows an installation that has moved. A package that the learner installed stays. */
function link(target: string, path: string): void {
  const present = lstatSync(path, { throwIfNoEntry: false });
  if (present && (!present.isSymbolicLink() || readlinkSync(path) === target)) return;
  mkdirSync(dirname(path), { recursive: true });
  rmSync(path, { force: true });
  symlinkSync(target, path);
}
