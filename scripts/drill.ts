import type { Command } from "commander";
import { askLab } from "../lab/control/client.js";
import { listDrills } from "../lab/drills/built-in.js";
import { formatAnswer, formatMystery } from "../lab/drills/mystery-text.js";
import { formatDrillList } from "../lab/drills/report-text.js";
import { print, printJson } from "../lab/output/terminal.js";
import { defineRun } from "./drill/run.js";
import { wholeNumber, withExamples } from "./support/options.js";

export function define(command: Command): void {
  defineRun(command.command("run").description("send steady requests through a fault and its recovery"));
  withExamples(command.command("list"), "hooklab drill list")
    .description("list the built-in drills")
    .option("--json", "print them as JSON")
    .action(({ json }: { json?: boolean }) =>
      json ? printJson(listDrills()) : print(formatDrillList(listDrills())),
    );
  withExamples(command.command("mystery"), "hooklab drill mystery", "hooklab drill mystery --seed 7")
    .description("inject a hidden fault for you to find")
    .option("--seed <number>", "which fault (default: a random one)", wholeNumber(0))
    .option("--json", "print the start as JSON")
    .action(async ({ seed, json }: { seed?: number; json?: boolean }) => {
      const start = await askLab("startMystery", { seed });
      if (json) printJson(start);
      else print(formatMystery(start));
    });
  withExamples(command.command("answer"), "hooklab drill answer expired-ca", "hooklab drill answer --give-up")
    .description("name the hidden fault, and get the time taken and the explanation")
    .argument("[name]", "as `hooklab fault list` spells it")
    .option("--give-up", "end the mystery and show the answer")
    .option("--json", "print the result as JSON")
    .action(async (name: string | undefined, { giveUp, json }: { giveUp?: boolean; json?: boolean }) => {
      const answer = await askLab("answerMystery", { name, giveUp });
      if (json) printJson(answer);
      else print(formatAnswer(answer));
      process.exitCode = answer.correct ? 0 : 1;
    });
  command.showHelpAfterError("To run a drill, write `hooklab drill run NAME`.");
  withExamples(command, "hooklab drill run fail-open", "hooklab drill run --matrix", "hooklab drill mystery");
}
