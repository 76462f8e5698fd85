import type { Command } from "commander";
import { colour, printable, printableBlock } from "../../lab/output/terminal.js";
import type { Problem } from "../../lab/system/errors.js";

export const DEFAULT_FOLDER = "policy";

export function withPolicyFolder(command: Command): Command {
  return command.option("-p, --policy <dir>", "the folder of policies", DEFAULT_FOLDER);
}

export function withNetworkSwitch(command: Command): Command {
  return command.option("--allow-network", "let policies call http.send and look up names");
}

/** Adds `--output FORMAT`, and `--json` as its short form. */
export function withFormats(command: Command, formats: string[]): Command {
  return command
    .addOption(
      command.createOption("-o, --output <format>", "how to report").choices(formats).default("terminal"),
    )
    .addOption(command.createOption("--json", "the same as --output json").implies({ output: "json" }));
}

/** On stderr, so that stdout holds only the report. */
export function printNotice(text: string): void {
  console.error(colour.dim(printable(text)));
}

/** One of several errors in a run that goes on. */
export function printProblem({ message, fix }: Problem): void {
  console.error(
    `${colour.red("error:")} ${printableBlock(message)}${fix ? `\n${printableBlock(fix, "  ")}` : ""}`,
  );
}
