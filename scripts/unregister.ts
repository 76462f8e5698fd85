import { type Command, Option } from "commander";
import { print, printable, printJson } from "../lab/output/terminal.js";
import { type UnregisterOptions, unregister } from "../lab/registration/standalone.js";
import { withExamples } from "./support/options.js";

export function define(command: Command): void {
  command
    .option("--context <name>", "on this cluster of your kubeconfig, not on the running lab")
    .option("--stale", "remove what labs that are gone left behind, instead of this folder's registrations")
    .addOption(new Option("--held-by <process>", "for the watchdog").hideHelp())
    .option("--json", "print JSON")
    .action(async (options: UnregisterOptions & { json?: boolean }) => {
      const removed = await unregister(options);
      if (options.json) return printJson({ removed });
      for (const { kind, name } of removed) print(printable(`Removed the ${kind} configuration ${name}.`));
      if (removed.length === 0) print("There was nothing to remove.");
    });
  withExamples(command, "hooklab unregister", "hooklab unregister --context kind-kind --stale");
}
