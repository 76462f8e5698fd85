import type { Command } from "commander";
import { formatFixture, saveFixture } from "../lab/calls/fixture.js";
import { formatCall } from "../lab/output/event-text.js";
import { colour, print, printable, printableBlock, printJson } from "../lab/output/terminal.js";
import type { CallEvent } from "../lab/session/events.js";
import {
  addLogOptions,
  chosenCalls,
  explainNoCalls,
  type LogOptions,
  printStreaming,
} from "./support/log-options.js";
import { wholeNumber, withExamples } from "./support/options.js";

interface Options extends LogOptions {
  save?: string;
  json?: boolean;
}

// Swedish writes dates the ISO way.
const localTime = new Intl.DateTimeFormat("sv", { dateStyle: "short", timeStyle: "medium" });

export function define(command: Command): void {
  command.argument("[id]", "show the newest call with this number in full", (text) =>
    wholeNumber(1)(text.replace(/^#/, "")),
  );
  addLogOptions(command)
    .option("--save <file>", "write the newest matching call as a test fixture")
    .option("--json", "print one call a line, as in the log")
    .action((id: number | undefined, options: Options) =>
      id === undefined && options.save === undefined ? list(options) : showOne({ ...options, id }),
    );
  withExamples(
    command,
    "hooklab calls --decision denied --since 10m",
    "hooklab calls 12",
    "hooklab calls 12 --save fixtures/nolimit.json",
  );
}

async function list(options: Options): Promise<void> {
  let isEmpty = true;
  for await (const call of chosenCalls(options)) {
    isEmpty = false;
    await printStreaming(options.json ? JSON.stringify(call) : formatListedCall(call));
  }
  if (!isEmpty || options.json) return;
  const { message, fix = "" } = await explainNoCalls(options);
  print(printable(`${message} ${fix}`.trim()));
}

/** As `dev` showed it, after the local time. */
function formatListedCall(call: CallEvent): string {
  return `${colour.dim(localTime.format(new Date(call.time)))}  ${formatCall(call)}`;
}

async function showOne(options: Options): Promise<void> {
  for await (const call of chosenCalls({ ...options, last: 1 })) {
    if (options.save === undefined) {
      return print(options.json ? JSON.stringify(call) : printableBlock(formatFixture(call)));
    }
    saveFixture(call, options.save);
    if (options.json)
      return printJson({ saved: options.save, id: call.id, redacted: call.redacted ?? false });
    print(`Saved call #${call.id} to ${printable(options.save)}.`);
    if (call.redacted) print("Its request has [redacted] where secrets were. Put test values there.");
    return;
  }
  throw await explainNoCalls(options);
}
