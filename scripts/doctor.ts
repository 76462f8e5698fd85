import type { Command } from "commander";
import { askLab } from "../lab/control/client.js";
import { diagnose } from "../lab/diagnosis/ask.js";
import { formatDoctor } from "../lab/diagnosis/doctor/text.js";
import { print, printJson } from "../lab/output/terminal.js";
import { formatNote } from "../lab/output/verdicts.js";
import { withExamples } from "./support/options.js";

export function define(command: Command): void {
  command
    .option("--context <name>", "examine this cluster of your kubeconfig, with reads and dry runs only")
    .option("--json", "print the findings as JSON")
    .action(async ({ context, json }: { context?: string; json?: boolean }) => {
      const report = await diagnose("doctor", {}, context);
      if (json) printJson(report);
      else print(formatDoctor(report) + (await remarkOnFaults(context)));
      process.exitCode = report.findings.length > 0 ? 1 : 0;
    });
  withExamples(command, "hooklab doctor", "hooklab doctor --context kind-dev --json");
}

/** The findings owe nothing to this. But their fixes are for real mistakes, and end no injected one. */
async function remarkOnFaults(context?: string): Promise<string> {
  if (context !== undefined || (await askLab("listFaults", {})).active.length === 0) return "";
  return `\n${formatNote("The lab has an injected fault, which `hooklab fault clear` ends.")}`;
}
