import { Command } from "commander";
import { expect, test } from "vitest";
import { COMMAND_GROUPS } from "../../scripts/commands.js";
import { hooklab } from "../support/cli.js";

const names = Object.values(COMMAND_GROUPS).flatMap(Object.keys);

test.each(names)("%s and its subcommands show an example in their help", async (name) => {
  const command = new Command(name);
  (await import(`../../scripts/${name}.ts`)).define(command);
  for (const one of [command, ...command.commands]) {
    let help = "";
    one.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    expect(help, one.name()).toMatch(/Examples:\n.*hooklab /);
  }
});

test("--help lists every command, and a mistyped one exits with 2 and a suggestion", async () => {
  const { stdout } = await hooklab(["--help"]);
  for (const name of names) expect(stdout).toMatch(new RegExp(`^ +${name} `, "m"));
  const typo = await hooklab(["docter"]);
  expect([typo.exitCode, typo.stderr]).toEqual([2, expect.stringContaining("Did you mean doctor?")]);
});
