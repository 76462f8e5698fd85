import { statSync } from "node:fs";
import { basename, relative, resolve, sep } from "node:path";
import picomatch from "picomatch";

/** The files whose saves restart a program. */
export interface ProgramFiles {
  folders: string[];
  holds(file: string): boolean;
  /** Whether a folder below `folders` is worth watching. */
  enters(folder: string): boolean;
}

const SOURCE_FILE =
  /(\.(go|py|rs|rb|php|java|kt|scala|cs|fs|swift|exs?|lua|sh|rego|cue|c|cc|cpp|h|hpp|[cm]?[jt]s)|^go\.mod|^Cargo\.toml)$/;
// Builds write here, and a restart that set off the next would never end.
const OUTPUT_FOLDERS = new Set(["bin", "dist", "obj", "out", "target", "vendor", "venv", "__pycache__"]);

/** What the `--watch` patterns match. With none, it is the source files in and below the working folder. */
export function programFiles(patterns: readonly string[] = []): ProgramFiles {
  if (patterns.length === 0) {
    const root = process.cwd();
    const enters = (folder: string): boolean =>
      !relative(root, folder)
        .split(sep)
        .some((name) => OUTPUT_FOLDERS.has(name));
    const holds = (file: string): boolean =>
      file.startsWith(root + sep) &&
      SOURCE_FILE.test(basename(file)) &&
      !file.endsWith("_test.go") &&
      enters(file);
    return { folders: [root], holds, enters };
  }
  const rules = patterns.map(toRule);
  return {
    folders: rules.map(({ folder }) => folder),
    holds: (file) =>
      rules.some(({ folder, matches }) => file.startsWith(folder + sep) && matches(relative(folder, file))),
    enters: () => true,
  };
}

/** The glob is kept apart from its folder, whose name may hold brackets or stars. */
function toRule(pattern: string): { folder: string; matches(path: string): boolean } {
  const { base, glob } = picomatch.scan(pattern);
  // As in .gitignore, `*.go` matches at any depth.
  if (glob) return { folder: resolve(base), matches: picomatch(pattern.includes("/") ? glob : `**/${glob}`) };
  const path = resolve(pattern);
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return { folder: path, matches: () => true };
  return { folder: resolve(path, ".."), matches: (name) => name === basename(path) };
}
