import type { Command } from "commander";
import { runKubectl } from "../lab/control/kubectl.js";
import { withExamples } from "./support/options.js";

export function define(command: Command): void {
  command
    .argument("[args...]", "passed to kubectl as they are")
    .helpOption(false)
    .allowUnknownOption()
    .passThroughOptions()
    .action(async (args: string[]) => {
      process.exitCode = await runKubectl(args);
    });
  withExamples(command, "hooklab kubectl get pods -A", "hooklab kubectl --token TOKEN auth whoami");
}
