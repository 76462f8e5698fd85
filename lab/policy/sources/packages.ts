import { basename, dirname, resolve } from "node:path";
import { normaliseText } from "../../manifests/document.js";
import { errorAt } from "../../manifests/limits.js";
import { readText } from "../../manifests/read.js";
import type { RegoModule } from "../model.js";
import { findDataPaths, findPackage, renamePackage, segmentsOf } from "./rego-text.js";

export interface RegoPackage {
  name: string;
  modules: RegoModule[];
}

export const isTestFile = (file: string): boolean => /_test\.rego$/i.test(file);

/** konstraint's layout, in which the folder names the policy. */
export const isSourceFile = (file: string): boolean => basename(file).toLowerCase() === "src.rego";

export const folderName = (file: string): string => basename(dirname(resolve(file)));

/** Reads Rego files and groups them by package. */
export function readPackages(files: readonly string[]): RegoPackage[] {
  const packages = new Map<string, RegoPackage>();
  for (const file of files) {
    const text = normaliseText(readText(file));
    if (text.trim() === "") continue;
    const name = findPackage(text)?.name;
    if (!name)
      throw errorAt({ file, line: 1 }, "no `package` line", "Start with one, and save the file as UTF-8.");
    const found = packages.get(name) ?? { name, modules: [] };
    packages.set(name, found);
    // Some repositories keep a copy of one lib beside every policy.
    const isCopy = !isSourceFile(file) && found.modules.some((module) => module.text === text);
    if (!isCopy) found.modules.push({ file, line: 1, text });
  }
  return [...packages.values()].flatMap(separateSources);
}

/** Two `src.rego` files are two policies even in one package, so each gets a package with the shared helpers. */
function separateSources(shared: RegoPackage): RegoPackage[] {
  const folders = shared.modules.filter(({ file }) => isSourceFile(file)).map(({ file }) => dirname(file));
  if (folders.length < 2) return [shared];
  return folders.map((folder, index) => {
    const name = `${segmentsOf(shared.name).join("_").replace(/\W/g, "_")}_${index + 1}`;
    const modules = shared.modules
      .filter(({ file }) => dirname(file) === folder || !folders.includes(dirname(file)))
      .map((module) => ({ ...module, text: renamePackage(module.text, name) }));
    return { name, modules };
  });
}

/** Returns a function that gives a package's modules and, after them, all that they use. */
export function dependencyFinder(packages: readonly RegoPackage[]): (entry: RegoPackage) => RegoModule[] {
  const named = packages.map((found) => ({ found, path: segmentsOf(found.name) }));
  const uses = new Map(
    packages.map((user) => {
      const paths = user.modules.flatMap(({ text }) => findDataPaths(text));
      return [
        user,
        named.filter(({ path }) => paths.some((used) => overlaps(used, path))).map(({ found }) => found),
      ];
    }),
  );
  return (entry) => {
    const reached = new Set([entry]);
    for (const user of reached) for (const used of uses.get(user) ?? []) reached.add(used);
    return [...reached].flatMap(({ modules }) => modules);
  };
}

/** Whether one path into `data` starts with the other. */
export function overlaps(a: readonly string[], b: readonly string[]): boolean {
  return a.every((step, at) => at >= b.length || step === b[at]);
}
