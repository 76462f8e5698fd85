import { existsSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import type { KubeObject } from "../cluster/objects.js";
import { readText } from "../manifests/read.js";
import { formatYaml } from "../manifests/yaml.js";
import { LabError } from "../system/errors.js";
import type { Generated } from "./generate.js";
import { GENERATED_HEADER } from "./sources/load.js";

const isOurs = (file: string, header: string): boolean =>
  statSync(file).isFile() && readText(file).includes(header.trim());

/** Writes files that start with `header`. Unless forced, it replaces only files that have it, or else writes none. */
export function writeGenerated(files: ReadonlyMap<string, string>, header: string, force = false): void {
  const foreign = [...files.keys()].find((file) => existsSync(file) && !isOurs(file, header));
  if (foreign && !force) {
    throw new LabError(
      `${foreign} exists, and this command did not write it.`,
      "Choose another --output, or pass --force.",
    );
  }
  for (const [file, text] of files) {
    mkdirSync(dirname(file), { recursive: true });
    // A full disk must not leave GitOps half a policy.
    writeFileAtomic.sync(file, text, { fsync: false });
  }
}

export function formatObjects(objects: readonly KubeObject[]): string {
  return GENERATED_HEADER + formatYaml(objects);
}

/** One file when `output` ends in `.yaml` or `.yml`, else a folder with a file for each object. */
export function planFiles({ templates, constraints }: Generated, output: string): Map<string, string> {
  if (/\.ya?ml$/i.test(output)) return new Map([[output, formatObjects([...templates, ...constraints])]]);
  if (statSync(output, { throwIfNoEntry: false })?.isDirectory() === false)
    throw new LabError(`${output} is not a folder.`, "Name a folder, or a file that ends in .yaml.");
  const files = new Map<string, string>();
  for (const object of [...templates, ...constraints]) {
    const { kind, metadata } = object;
    const name =
      kind === "ConstraintTemplate" ? `template_${metadata?.name}` : `constraint_${kind}_${metadata?.name}`;
    const file = join(output, `${name.toLowerCase().replace(/[^\w.-]/g, "-")}.yaml`);
    if (files.has(file))
      throw new LabError(`Two ${kind} Constraints are named ${metadata?.name}.`, "Rename one of them.");
    files.set(file, formatObjects([object]));
  }
  return files;
}

/** Earlier output for policies that are gone, which GitOps would go on enforcing. */
export function findStaleFiles(output: string, written: ReadonlyMap<string, string>): string[] {
  if (!statSync(output).isDirectory()) return [];
  return readdirSync(output)
    .filter((name) => /^(template|constraint)_.*\.yaml$/.test(name))
    .map((name) => join(output, name))
    .filter((file) => !written.has(file) && isOurs(file, GENERATED_HEADER));
}
