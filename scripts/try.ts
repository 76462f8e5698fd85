import { type Command, Option } from "commander";
import { askLab, isLabsContext } from "../lab/control/client.js";
import { readManifests } from "../lab/manifests/read.js";
import { print, printJson } from "../lab/output/terminal.js";
import { formatTrial } from "../lab/output/trial-text.js";
import { LabError } from "../lab/system/errors.js";
import type { TrialReport } from "../lab/trial/report.js";
import { withExamples } from "./support/options.js";

interface TryOptions {
  namespace?: string;
  context?: string;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .argument("<file...>", "manifests, folders of them, or - for standard input")
    .option("-n, --namespace <name>", "for objects that name none")
    .addOption(new Option("-f, --filename", "changes nothing; for hands that are used to kubectl").hideHelp())
    .option("--context <name>", "try them on this cluster of your kubeconfig")
    .option("--json", "print the results as JSON")
    .action(async (files: string[], options: TryOptions) => {
      const results = await tryFiles(files, options);
      if (options.json) printJson({ results });
      else print(results.map(formatTrial).join("\n"));
      process.exitCode = results.some(({ verdict }) => verdict === "denied" || verdict === "error") ? 1 : 0;
    });
  withExamples(command, "hooklab try examples/nolimit.yaml", "helm template . | hooklab try - -n tenant");
}

async function tryFiles(files: string[], { namespace, context }: TryOptions): Promise<TrialReport[]> {
  const manifests = await readManifests(files);
  if (manifests.length === 0) {
    throw new LabError(`Found no Kubernetes object in ${files.join(", ")}.`, "Name a YAML or JSON manifest.");
  }
  // A lab that runs on the same cluster can also tell which of its hooks were called.
  if (context === undefined || (await isLabsContext(context))) return askLab("try", { manifests, namespace });
  const [{ openContext }, { reportOn }] = await Promise.all([
    import("../lab/cluster/context.js"),
    import("../lab/trial/report.js"),
  ]);
  return reportOn(await openContext(context), manifests, namespace);
}
