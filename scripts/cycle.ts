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
  const { execPort, certDir, plain, allowNetwork, inspect } = options;
  const devFlags = [
    execPort && `--exec-port=${execPort}`,
    certDir && `--cert-dir=${certDir}`,
    plain && "--plain",
    allowNetwork && "--allow-network",
    inspect !== undefined && (inspect === true ? "--inspect" : `--inspect=${inspect}`),
  ].filter((flag) => typeof flag === "string");

  const onProgress = (text: string): void =>
    void (process.stderr.isTTY && process.stderr.write(CLEAR_LINE + text));
  const report = await measureCycle({
    ...options,
    path,
    devFlags,
    pauseMs: options.pause,
    onProgress,
  }).finally(() => onProgress(""));
  if (options.json) printJson(report);
  else print(formatReport(report));
}

function refuseWhatCannotBeMeasured({
  upstream,
  compare,
  policy,
  plain,
  execPort,
}: CycleCommandOptions): void {
  if (upstream !== undefined) {
    throw new LabError(
      "cycle cannot edit or restart a server behind --upstream.",
      "Give its command with --exec.",
    );
  }
  if (compare && policy !== undefined) {
    throw new LabError("Rego has no other loop to compare with.", "Drop --compare.");
  }
  if (compare && (plain || execPort !== undefined)) {
    throw new LabError(
      "--compare has the apiserver call the program directly, over HTTPS on $PORT, which rules out --plain and --exec-port.",
      "Drop --compare.",
    );
  }
}
