import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { cacheDirectory, PROGRAMS, type ProgramName } from "./catalog.js";

/** Says so if this copy of a program is older than hooklab supports. */
export function describeTooOld(name: ProgramName, path: string): string | undefined {
  const { oldest } = PROGRAMS[name];
  if (!oldest) return undefined;
  // Asking costs a start of the program, so a good answer is remembered.
  const { size, mtimeMs } = statSync(path);
  const mark = join(cacheDirectory(), "checked", `${name}-${oldest.version}-${size}-${mtimeMs}`);
  if (existsSync(mark)) return undefined;
  try {
    const said = execFileSync(path, [oldest.askWith], { encoding: "utf8", stdio: "pipe", timeout: 10_000 });
    const version = /\d+\.\d+\.\d+/.exec(said)?.[0];
    if (version && version.localeCompare(oldest.version, "en", { numeric: true }) < 0)
      return `${path} is version ${version}, and hooklab needs ${oldest.version} or newer.`;
    mkdirSync(dirname(mark), { recursive: true });
    writeFileSync(mark, "");
  } catch {
    // A program that does not run says why when it is started, and the cache may be read-only.
  }
  return undefined;
}
