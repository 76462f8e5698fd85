import type { Command } from "commander";
import { print, printJson } from "../lab/output/terminal.js";
import { compare, readComparedManifests } from "../lab/policy/compare/compare.js";
import { readImplementation } from "../lab/policy/compare/implementations.js";
import { formatComparison, isUndecided } from "../lab/policy/compare/report.js";
import { openLab } from "../lab/session/open-lab.js";
import { createScratchDirectory } from "../lab/system/scratch-directory.js";
import { withNetworkSwitch } from "./policy/options.js";
import { wholeNumber, withExamples } from "./support/options.js";

interface Options {
  rounds?: number;
  all?: boolean;
  json?: boolean;
  allowNetwork?: boolean;
}

export function define(command: Command): void {
  command
    .argument("<a>", "a webhook, a folder of Rego, or a ValidatingAdmissionPolicy with its binding")
    .argument("<b>", "another")
    .argument("[manifests...]", "files, folders or - (default: the examples/ beside both)")
    .option(
      "--rounds <count>",
      "timed requests for each object (default: 200 in all)",
      wholeNumber(1, 10_000),
    )
    .option("--all", "also show the objects on which they agree")
    .option("--json", "print the comparison as JSON")
    .action(run);
  withNetworkSwitch(command);
  withExamples(
    command,
    "hooklab compare build/memory-limit build/memory-limit-cel",
    "hooklab compare webhook.ts policy/ deploy/",
  );
}

async function run(a: string, b: string, paths: string[], options: Options): Promise<void> {
  const implementations = await Promise.all([a, b].map((path) => readImplementation(path, options)));
  const manifests = await readComparedManifests(implementations, paths);
  // A lab of its own, so that one running in this folder is left alone.
  const scratch = createScratchDirectory();
  const lab = await openLab({ directory: scratch.path, backends: [], port: 0, controllers: false });
  const comparison = await compare(lab, implementations, manifests, options.rounds).finally(async () => {
    await lab.close();
    scratch.remove();
  });
  process.exitCode = comparison.disagreements > 0 ? 1 : comparison.results.some(isUndecided) ? 2 : 0;
  if (options.json) printJson(comparison);
  else print(formatComparison(comparison, options.all));
}
