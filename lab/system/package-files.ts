import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const packageRoot: string = dirname(createRequire(import.meta.url).resolve("hooklab/package.json"));

/** A file that ships with hooklab, found alike from the sources and from `dist/`. */
export function packageFile(...segments: string[]): string {
  return join(packageRoot, ...segments);
}

/** The `hooklab` command. */
export const CLI: string = packageFile("dist/commands/hooklab.cjs");
