import Module, { register } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import { register as registerCommonJs } from "tsx/cjs/api";
import { register as registerModules } from "tsx/esm/api";
import { checkDistinct, collectHooks, type Hook } from "../authoring/collect.js";
import { findEntry, findTsconfig } from "../runner/entries.js";
import { describeLoadError } from "../runner/worker/problems.js";
import { AUTHORING_URL } from "../runner/worker/recorder.js";
import { LabError } from "../system/errors.js";

/** Imports webhook files into this process, through tsx. */
export async function loadHooks(paths: readonly string[]): Promise<Hook[]> {
  const entries = [...new Set(paths.map(findEntry))];
  registerLoaders(findTsconfig(entries));
  const hooks: Hook[] = [];
  for (const entry of entries) {
    const namespace = await import(pathToFileURL(entry).href).catch((error) => {
      const { file = entry, line, message, fix } = describeLoadError(error, entry);
      throw new LabError(`${file}${line ? `:${line}` : ""}: ${message}`, fix, { cause: error });
    });
    hooks.push(...collectHooks(namespace, entry));
    checkDistinct(hooks, entry);
  }
  return hooks;
}

function registerLoaders(tsconfig: string | undefined): void {
  if (tsconfig) process.env.TSX_TSCONFIG_PATH = tsconfig;
  registerModules({ tsconfig });
  register("./resolve-hooklab.js", import.meta.url);

  // Without `"type": "module"`, tsx loads a project through `require`, which module hooks never see.
  registerCommonJs();
  const loader = Module as unknown as { _resolveFilename(specifier: string, ...rest: unknown[]): string };
  const resolveInTsx = loader._resolveFilename;
  loader._resolveFilename = (specifier, ...rest) =>
    specifier === "hooklab" ? fileURLToPath(AUTHORING_URL) : resolveInTsx(specifier, ...rest);
}
