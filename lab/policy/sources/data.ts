import { basename, dirname, relative, sep } from "node:path";
import { isObject } from "../../authoring/json.js";
import { errorAt } from "../../manifests/limits.js";
import { readText } from "../../manifests/read.js";
import { parseYaml } from "../../manifests/yaml.js";
import type { RegoModule } from "../model.js";
import { overlaps, type RegoPackage } from "./packages.js";
import { findDataPaths, segmentsOf } from "./rego-text.js";

export const isDataFile = (file: string): boolean => /^data\.(ya?ml|json)$/i.test(basename(file));

/** As in an OPA bundle, `teams/data.yaml` becomes `data.teams`. */
export function readData(directory: string, files: readonly string[]): Record<string, unknown> {
  const data: Record<string, unknown> = Object.create(null);
  for (const file of files.filter(isDataFile)) {
    const value = parseYaml(readText(file), file)[0]?.value ?? {};
    if (!isObject(value)) throw errorAt({ file, line: 1 }, "data must be a mapping", "Put it under a key.");
    let parent = data;
    for (const step of relative(directory, dirname(file)).split(sep).filter(Boolean)) {
      parent[step] = Object.assign(Object.create(null), parent[step]);
      parent = parent[step] as Record<string, unknown>;
    }
    Object.assign(parent, value);
  }
  return data;
}

/** Rego takes a document that is missing for undefined, so a rule that needs it would pass everything in silence. */
export function noticeMissingData(
  modules: readonly RegoModule[],
  packages: readonly RegoPackage[],
  data: object,
): string[] {
  const known = [
    ...packages.map(({ name }) => segmentsOf(name)),
    ...["inventory", "conftest", ...Object.keys(data)].map((root) => [root]),
  ];
  const notices = modules.flatMap((module) =>
    findDataPaths(module.text)
      .filter((path) => !known.some((defined) => overlaps(path, defined)))
      .map((path) => {
        const cause = `nothing defines data.${path.join(".")}`;
        if (path[0] === "lib")
          throw errorAt(
            module,
            cause,
            "Give --policy the folder that holds both the policies and their libs.",
          );
        return `${module.file}: ${cause}. Put it in a data.yaml in the policy folder.`;
      }),
  );
  return [...new Set(notices)];
}
