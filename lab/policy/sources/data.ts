import { dirname, relative, sep } from "node:path";
import { isObject } from "../../authoring/json.js";
import { stringifyExactly } from "../../authoring/large-integers.js";
import { errorAt } from "../../manifests/limits.js";
import { readText } from "../../manifests/read.js";
import { parseYaml } from "../../manifests/yaml.js";
import type { RegoModule } from "../model.js";
import { isDataFile } from "./files.js";
import { overlaps, type RegoPackage } from "./packages.js";
import { findDataPaths, segmentsOf } from "./rego-text.js";

type Data = Record<string, unknown>;

/** As in an OPA bundle, `teams/data.yaml` becomes `data.teams`. */
export function readData(directory: string, files: readonly string[]): Data {
  let data: Data = {};
  for (const file of files.filter(isDataFile)) {
    const value = parseYaml(readText(file), file)[0]?.value ?? {};
    const folders = relative(directory, dirname(file)).split(sep).filter(Boolean);
    const tree = folders.reduceRight<unknown>((inner, folder) => ({ [folder]: inner }), value);
    if (!isObject(tree)) throw errorAt({ file, line: 1 }, "data must be a mapping", "Put it under a key.");
    data = merged(data, tree, "data", file);
  }
  return data;
}

/** Mappings are merged at any depth. Two files may not disagree on a value. */
function merged(known: Data, added: Data, path: string, file: string): Data {
  const result: Data = Object.assign(Object.create(null), known);
  for (const [key, value] of Object.entries(added)) {
    const earlier = result[key];
    if (earlier === undefined) result[key] = value;
    else if (isObject(earlier) && isObject(value))
      result[key] = merged(earlier, value, `${path}.${key}`, file);
    else if (stringifyExactly(earlier) !== stringifyExactly(value))
      throw errorAt(
        { file, line: 1 },
        `another data file also sets ${path}.${key}`,
        "Keep it in one of them.",
      );
  }
  return result;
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
