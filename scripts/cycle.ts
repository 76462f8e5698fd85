import type { Command } from "commander";
import { measureCycle } from "../lab/cycle/cycle.js";
import { formatOwnReport, formatReport } from "../lab/cycle/report.js";
import { print, printable, printJson } from "../lab/output/terminal.js";
import { parseDuration } from "../lab/system/duration.js";
import { LabError } from "../lab/system/errors.js";
import {
  addBackendOptions,
  type BackendOptions,
  backendsFrom,
  withoutEffect,
} from "./support/backend-options.js";
import { wholeNumber, withExamples } from "./support/options.js";

interface CycleCommandOptions extends BackendOptions {
  saves?: number;
  pause?: number;
  edit?: string;
  compare?: boolean;
  json?: boolean;
}

const SAVES = 20;
const OWN_SAVES = 5;
const CLEAR_LINE = "\r\u001b[K";

export function define(command: Command): void {
  addBackendOptions(command)
    .argument("[path]", "a webhook file, or a folder with a webhook.ts (default: .)")
    .option(
      "-n, --saves <count>",
      `how many saves to time (default: ${SAVES}; with --upstream, ${OWN_SAVES} of your own)`,
      wholeNumber(1, 10_000),
    )
    .option("--pause <duration>", "between saves (default: until the next process is warm)", parseDuration)
    .option("--edit <file>", "the file whose copy is edited (default: the webhook file)")
    .option("--compare", "make the same edits under tsx watch; with --exec, restarting by hand")
    .option("--json", "print the figures and every sample as JSON")
    .action(cycle);
  withoutEffect(command, "--inspect");
  withExamples(
    command,
    "hooklab cycle --compare",
    "hooklab cycle hooks/limits --edit hooks/limits/rules.ts --saves 50",
    'hooklab cycle --exec "go run ." --config manifests.yaml',
    "hooklab cycle --upstream https://127.0.0.1:9443 --config manifests.yaml",
    "hooklab cycle --policy policy",
  );
}

async function cycle(path: string | undefined, options: CycleCommandOptions): Promise<void> {
  if (options.upstream !== undefined) return cycleUpstream(path, options);
  if (options.compare && options.policy !== undefined) {
    throw new LabError(
      "--compare needs a webhook server that runs without hooklab, and a folder of Rego is not one.",
      "Drop --compare.",
    );
  }
  // This only checks the options, so that a mistake is named before anything is copied.
  await backendsFrom(path === undefined ? [] : [path], options);
  const onProgress = (text: string): void =>
    void (process.stderr.isTTY && process.stderr.write(CLEAR_LINE + text));
  const report = await measureCycle({
    ...options,
    path,
    saves: options.saves ?? SAVES,
    pauseMs: options.pause,
    onProgress,
  }).finally(() => onProgress(""));
  if (options.json) printJson(report);
  else print(formatReport(report));
}

async function cycleUpstream(path: string | undefined, options: CycleCommandOptions): Promise<void> {
  const { saves = OWN_SAVES, watch, policy, edit, pause, compare } = options;
  const given = {
    "a path": path,
    "--policy": policy,
    "--edit": edit,
    "--pause": pause,
    "--compare": compare,
  };
  const [stray] = Object.entries(given).find(([, value]) => value !== undefined) ?? [];
  if (stray) {
    throw new LabError(
      `With --upstream, cycle times your own saves of that server, so it cannot take ${stray}.`,
      "Drop it, or let cycle run a copy of the server with --exec.",
    );
  }
  const backends = await backendsFrom([], { ...options, watch: undefined });
  const { timeOwnSaves } = await import("../lab/cycle/own-saves.js");
  const report = await timeOwnSaves({
    backends,
    saves,
    watch,
    tell: (text) => console.error(printable(text)),
  });
  if (options.json) printJson(report);
  else print(formatOwnReport(report));
}
