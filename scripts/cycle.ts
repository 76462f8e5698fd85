import type { Command } from "commander";
import { measureCycle } from "../lab/cycle/cycle.js";
import { formatReport } from "../lab/cycle/report.js";
import { print, printJson } from "../lab/output/terminal.js";
import { parseDuration } from "../lab/system/duration.js";
import { LabError } from "../lab/system/errors.js";
import { addBackendOptions, type BackendOptions, backendsFrom } from "./support/backend-options.js";
import { wholeNumber, withExamples } from "./support/options.js";

interface CycleCommandOptions extends BackendOptions {
  saves: number;
  pause?: number;
  edit?: string;
  compare?: boolean;
  json?: boolean;
}

const CLEAR_LINE = "\r\u001b[K";

export function define(command: Command): void {
  addBackendOptions(command)
    .argument("[path]", "a webhook file, or a folder with a webhook.ts (default: .)")
    .option("-n, --saves <count>", "how many saves to time", wholeNumber(1, 10_000), 20)
    .option("--pause <duration>", "between saves (default: until the next process is warm)", parseDuration)
    .option("--edit <file>", "the file whose copy is edited (default: the webhook file)")
    .option("--compare", "make the same edits under tsx watch; with --exec, restarting by hand")
    .option("--json", "print the figures and every sample as JSON")
    .action(cycle);
  withExamples(
    command,
    "hooklab cycle --compare",
    "hooklab cycle hooks/limits --edit hooks/limits/rules.ts --saves 50",
    'hooklab cycle --exec "go run ." --config manifests.yaml',
    "hooklab cycle --policy policy",
  );
}

async function cycle(path: string | undefined, options: CycleCommandOptions): Promise<void> {
  refuseWhatCannotBeMeasured(options);
  // This only checks the options, so that a mistake is named before anything is copied.
  await backendsFrom(path === undefined ? [] : [path], options);
  const onProgress = (text: string): void =>
    void (process.stderr.isTTY && process.stderr.write(CLEAR_LINE + text));
  const report = await measureCycle({
    ...options,
    path,
    pauseMs: options.pause,
    onProgress,
  }).finally(() => onProgress(""));
  if (options.json) printJson(report);
  else print(formatReport(report));
}

function refuseWhatCannotBeMeasured({ upstream, compare, policy, inspect }: CycleCommandOptions): void {
  if (upstream !== undefined) {
    throw new LabError(
      "cycle edits only a copy of your code, and the server behind --upstream does not run that copy.",
      "Give the command that starts the server with --exec.",
    );
  }
  if (inspect !== undefined) {
    throw new LabError(
      "A debugger would spoil the timings.",
      "Drop --inspect, or use hooklab dev --inspect.",
    );
  }
  if (compare && policy !== undefined) {
    throw new LabError(
      "--compare needs a webhook server that runs without hooklab, and a folder of Rego is not one.",
      "Drop --compare.",
    );
  }
}
