import type { Command } from "commander";
import { print, printable, printableBlock } from "../../lab/output/terminal.js";
import { withExamples } from "../support/options.js";
import { withPolicyFolder } from "./options.js";

interface Options {
  policy: string;
  output?: string;
  rego: boolean;
  force?: boolean;
}

export function defineDocs(command: Command): void {
  withPolicyFolder(command)
    .argument("[dir]", "the same as --policy")
    .option("-o, --output <file>", "the Markdown file to write (default: standard output)")
    .option("--no-rego", "leave out the code")
    .option("--force", "replace a file that this command did not write")
    .action(writeDocs);
  withExamples(command, "hooklab policy docs --output POLICIES.md");
}

async function writeDocs(directory: string | undefined, options: Options): Promise<void> {
  const { DOCS_HEADER, formatDocs } = await import("../../lab/policy/markdown.js");
  const { writeGenerated } = await import("../../lab/policy/generated-files.js");
  const { loadDefinitions } = await import("../../lab/policy/sources/load.js");
  const folder = directory ?? options.policy;
  const page = formatDocs(loadDefinitions(folder), folder, options);
  if (!options.output) return print(process.stdout.isTTY ? printableBlock(page) : page.trimEnd());
  writeGenerated(new Map([[options.output, page]]), DOCS_HEADER, options.force);
  print(`wrote ${printable(options.output)}`);
}
