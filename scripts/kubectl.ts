import type { Command } from "commander";
import { runKubectl } from "../lab/control/kubectl.js";

export function define(command: Command): void {
  command
    .argument("[args...]", "passed to kubectl as they are")
    .helpOption(false)
    .allowUnknownOption()
    .passThroughOptions()
    .action(async (args: string[]) => {
      process.exitCode = await runKubectl(args);
    });
}
