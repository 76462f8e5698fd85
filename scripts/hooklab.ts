#!/usr/bin/env node
import { createRequire } from "node:module";
import { COMMAND_GROUPS, type CommandModule } from "./commands.js";

// `require` spares Node the work of scanning commander's CommonJS source for its exports.
const require: NodeJS.Require = createRequire(import.meta.url);
const { Command, CommanderError } = require("commander") as typeof import("commander");

const [first, second] = process.argv.slice(2);
const requested: string | undefined = first === "help" ? second : first;

const program = new Command("hooklab")
  .description("A lab for Kubernetes webhooks. Start with: hooklab init && hooklab dev")
  .version(require("hooklab/package.json").version)
  .enablePositionalOptions()
  .showHelpAfterError("  See the options and examples with --help.")
  .exitOverride();

// A reader such as `head` may leave early.
process.stdout.on("error", (error: NodeJS.ErrnoException) =>
  process.exit(error.code === "EPIPE" ? undefined : 2),
);

try {
  for (const [heading, commands] of Object.entries(COMMAND_GROUPS)) {
    for (const [name, summary] of Object.entries(commands)) {
      const command = program.command(name).description(summary).helpGroup(heading);
      if (name === requested) ((await import(`./${name}.js`)) as CommandModule).define(command);
    }
  }
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) (await import("./support/failure.js")).printFailure(error);
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
}
