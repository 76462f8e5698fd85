import { chmodSync, existsSync, lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

export const STATE_FOLDER = ".hooklab";

/** Makes `<directory>/.hooklab`, private and ignored by git, and returns its path. */
export function ensureStateDirectory(directory: string): string {
  const path = resolve(directory, STATE_FOLDER);
  mkdirSync(path, { recursive: true });
  chmodSync(path, 0o700);
  if (!existsSync(join(path, ".gitignore"))) writeFileSync(join(path, ".gitignore"), "*\n");
  return path;
}

/** The nearest state folder at or above `directory` that holds `entry`. */
export function findStateDirectory(directory: string, entry: string): string | undefined {
  for (let current = resolve(directory); ; current = dirname(current)) {
    const candidate = join(current, STATE_FOLDER);
    if (lstatSync(join(candidate, entry), { throwIfNoEntry: false })) return candidate;
    if (current === dirname(current)) return undefined;
  }
}
