import { once } from "node:events";
import { statSync } from "node:fs";
import { type Command, Option } from "commander";
import { type CallFilter, DECISIONS, selectCalls } from "../../lab/calls/filter.js";
import { findLogFiles, nothingRecorded, readCalls } from "../../lab/calls/read-log.js";
import { printable } from "../../lab/output/terminal.js";
import type { CallEvent } from "../../lab/session/events.js";
import { parseDuration } from "../../lab/system/duration.js";
import { LabError } from "../../lab/system/errors.js";
import { wholeNumber } from "./options.js";

export interface LogOptions extends CallFilter {
  log?: string[];
  last?: number;
}

// Enough to find the damage by.
const MOST_WARNINGS = 5;

/** Adds the options that choose recorded calls. */
export function addLogOptions(command: Command): Command {
  return command
    .option("--log <file...>", "read these logs or fixtures (default: the log in .hooklab)")
    .option("--hook <name>", "only calls to the hook with this name or path")
    .addOption(new Option("--decision <decision>", "only calls that ended so").choices(DECISIONS))
    .option("--operation <operation>", "only CREATE, DELETE, get, list and so on")
    .option("--resource <resource>", "only this resource, such as pods")
    .option("-n, --namespace <namespace>", "only this namespace")
    .option("--name <name>", "only objects with this name")
    .option("--user <user>", "only this user's requests")
    .option("--since <duration>", "only the last 30s, 5m, 2h, …", (text) => Date.now() - parseDuration(text))
    .option("--last <count>", "only this many, the newest", wholeNumber(1));
}

/** The calls that the options choose. Damaged lines are reported on stderr and passed over. */
export function chosenCalls(options: LogOptions): AsyncGenerator<CallEvent> {
  let damaged = 0;
  const onDamage = (file: string, line: number): void => {
    if (++damaged > MOST_WARNINGS) return;
    const more = damaged === MOST_WARNINGS ? " Further ones are not listed." : "";
    console.error(`warning: ${printable(file)}:${line} is cut short or damaged, and is skipped.${more}`);
  };
  return selectCalls(readCalls({ files: options.log ?? findLogFiles(process.cwd()), onDamage }), options);
}

/** The same calls again, without the warnings. None come from a pipe, which can be read only once. */
export function rereadCalls(options: LogOptions): AsyncIterable<CallEvent> | [] {
  const files = options.log ?? findLogFiles(process.cwd());
  return files.every((file) => statSync(file).isFile()) ? selectCalls(readCalls({ files }), options) : [];
}

/** Why `chosenCalls` gave nothing. */
export async function explainNoCalls({ log }: LogOptions): Promise<LabError> {
  for await (const _ of rereadCalls({ log })) {
    return new LabError("No recorded call matches.", "List them with: hooklab calls");
  }
  return log
    ? new LabError(`No call in ${log.join(", ")} matches.`)
    : nothingRecorded("No call is recorded yet.");
}

/** As `print`, but waits for a slow reader, so that a long listing does not pile up in memory. */
export async function printStreaming(text: string): Promise<void> {
  if (!process.stdout.write(`${text}\n`)) await once(process.stdout, "drain");
}
