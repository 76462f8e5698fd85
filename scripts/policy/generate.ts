import { rmSync } from "node:fs";
import type { Command } from "commander";
import { stringifyExactly } from "../../lab/authoring/large-integers.js";
import { print, printable, printJson } from "../../lab/output/terminal.js";
import type { GenerateOptions } from "../../lab/policy/generate.js";
import { withExamples } from "../support/options.js";
import { printNotice, withPolicyFolder } from "./options.js";

interface Options extends GenerateOptions {
  policy: string;
  output?: string;
  force?: boolean;
  prune?: boolean;
  json?: boolean;
}

export function defineGenerate(command: Command): void {
  withPolicyFolder(command)
    .argument("[dir]", "the same as --policy")
    .option("-o, --output <path>", "a .yaml file, or a folder for one file each (default: standard output)")
    .option("--dryrun", "make every Constraint report only")
    .option("--partial-constraints", "also write Constraints whose parameters have no value")
    .option("--prune", "remove files that an earlier run wrote for policies that are gone")
    .option("--force", "replace files that this command did not write")
    .option("--json", "print a JSON List, or with --output the names of the files")
    .action(generateObjects);
  withExamples(
    command,
    "hooklab policy generate --dryrun --output gatekeeper/",
    "hooklab policy generate > all.yaml",
  );
}

async function generateObjects(directory: string | undefined, options: Options): Promise<void> {
  const { generate } = await import("../../lab/policy/generate.js");
  const { expectCompiles } = await import("../../lab/policy/engine/engine.js");
  const output = await import("../../lab/policy/generated-files.js");
  const { GENERATED_HEADER, loadDefinitions } = await import("../../lab/policy/sources/load.js");
  const set = loadDefinitions(directory ?? options.policy);
  await expectCompiles(set);
  const generated = generate(set, options);
  for (const notice of generated.notices) printNotice(notice);
  if (!options.output) {
    const items = [...generated.templates, ...generated.constraints];
    const list = { apiVersion: "v1", kind: "List", items };
    return print(options.json ? stringifyExactly(list) : output.formatObjects(items).trimEnd());
  }
  const files = output.planFiles(generated, options.output);
  output.writeGenerated(files, GENERATED_HEADER, options.force);
  const stale = output.findStaleFiles(options.output, files);
  const removed = options.prune ? stale : [];
  for (const file of removed) rmSync(file);
  if (!options.prune)
    for (const file of stale) printNotice(`${file} is for a policy that is gone. --prune removes it.`);
  if (options.json) return printJson({ written: [...files.keys()], removed });
  for (const file of files.keys()) print(`wrote ${printable(file)}`);
  for (const file of removed) print(`removed ${printable(file)}`);
}
