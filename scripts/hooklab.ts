#!/usr/bin/env node
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { Command, CommanderError } from "commander";
import { packageFile } from "../lab/system/package-files.js";
import { COMMAND_GROUPS, type CommandModule, UNBUNDLED } from "./commands.js";

const require: NodeJS.Require = createRequire(import.meta.url);

async function loadCommand(name: string): Promise<CommandModule> {
  return UNBUNDLED.includes(name)
    ? import(pathToFileURL(packageFile("dist/scripts", `${name}.js`)).href)
    : require(packageFile("dist/commands", `${name}.cjs`));
}

async function run([first, second]: string[]): Promise<void> {
  const requested = first === "help" ? second : first;
  const program = new Command("hooklab")
    .description("A lab for Kubernetes webhooks. Start with: hooklab init && hooklab dev")
    .version(require(packageFile("package.json")).version)
    .enablePositionalOptions()
    .showHelpAfterError("  See the options and examples with --help.")
    .exitOverride();
  for (const [heading, commands] of Object.entries(COMMAND_GROUPS)) {
    for (const [name, summary] of Object.entries(commands)) {
      const command = program.command(name).description(summary).helpGroup(heading);
      if (name === requested) (await loadCommand(name)).define(command);
    }
  }
  await program.parseAsync();
}

// A reader such as `head` may leave early.
process.stdout.on("error", (error: NodeJS.ErrnoException) =>
  process.exit(error.code === "EPIPE" ? undefined : 2),
);

run(process.argv.slice(2)).catch(async (error) => {
  if (!(error instanceof CommanderError)) (await import("./support/failure.js")).printFailure(error);
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
});
