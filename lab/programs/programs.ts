import { realpathSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { LabError } from "../system/errors.js";
import { kitFolders, PROGRAMS, type ProgramName, variableOf } from "./catalog.js";
import { findExecutable, isExecutable, pathFolders } from "./executables.js";

export type { ProgramName };

/** Looks in `TEST_ASSET_*`, `KUBEBUILDER_ASSETS`, the user's cache and PATH, in that order. Never installs. */
export function findProgram(name: ProgramName): string | undefined {
  const variable = variableOf(name);
  const chosen = process.env[variable];
  if (chosen) {
    if (isExecutable(chosen)) return resolve(chosen);
    throw new LabError(
      `${variable} is set to ${chosen}, which is not an executable file.`,
      `Point it at ${name}, or unset it.`,
    );
  }
  const { kit, beside, systemFolders = [] } = PROGRAMS[name];
  if (beside) {
    const partner = findProgram(beside);
    return partner && findExecutable(name, [dirname(realpathSync(partner)), dirname(partner)]);
  }
  const cached = kit ? Object.values(kitFolders(kit)) : [];
  return findExecutable(name, [
    process.env.KUBEBUILDER_ASSETS,
    ...cached,
    ...pathFolders(),
    ...systemFolders,
  ]);
}

/** As `findProgram`, but installs what is missing, or too old on PATH, into the user's cache, showing progress on stderr. */
export async function requirePrograms<Name extends ProgramName>(
  ...names: Name[]
): Promise<Record<Name, string>> {
  for (const name of names) await provide(PROGRAMS[name].beside ?? name);
  // Looked up after all installs, since the cache comes before PATH and a kit's programs belong together.
  const paths = names.map((name) => {
    const path = findProgram(name);
    if (!path) throw new LabError(`${name} is not installed.`, PROGRAMS[name].howToGet);
    return [name, path];
  });
  return Object.fromEntries(paths);
}

/** For a notice about a program that the lab can do without. */
export function describeMissing(name: ProgramName): string {
  return `${name} is not installed. ${PROGRAMS[name].howToGet}`;
}

async function provide(name: ProgramName): Promise<void> {
  const { kit } = PROGRAMS[name];
  if (!kit) return;
  const path = findProgram(name);
  if (path) {
    if (Object.values(kitFolders(kit)).includes(dirname(path))) return;
    const tooOld = (await import("./age.js")).describeTooOld(name, path);
    if (!tooOld) return;
    // The cache comes after these two, so an install would not help.
    if (process.env[variableOf(name)] || findExecutable(name, [process.env.KUBEBUILDER_ASSETS])) {
      const variable = process.env[variableOf(name)] ? variableOf(name) : "KUBEBUILDER_ASSETS";
      throw new LabError(tooOld, `Point ${variable} at a newer one, or unset it to have one installed.`);
    }
    console.error(tooOld);
  }
  await (await import("./install.js")).installKit(kit);
}
