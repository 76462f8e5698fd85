import type { Command } from "commander";
import { diagnose } from "../lab/diagnosis/ask.js";
import { formatDoctor } from "../lab/diagnosis/doctor/text.js";
import { print, printJson } from "../lab/output/terminal.js";
import { withExamples } from "./support/options.js";

export function define(command: Command): void {
  command
    .option("--context <name>", "examine this cluster of your kubeconfig, with reads and dry runs only")
    .option("--json", "print the findings as JSON")
    .action(async ({ context, json }: { context?: string; json?: boolean }) => {
      const report = await diagnose("doctor", {}, context);
      if (json) printJson(report);
      else print(formatDoctor(report));
      process.exitCode = report.findings.length > 0 ? 1 : 0;
    });
  withExamples(command, "hooklab doctor", "hooklab doctor --context kind-dev --json");
}
