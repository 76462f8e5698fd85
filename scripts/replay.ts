import type { Command } from "commander";
import { type ReplayOptions, replayCalls } from "../lab/calls/replay.js";
import { formatReplayed, ReplayTally, replayedAsJson } from "../lab/calls/replay-report.js";
import { print, printable, printJson } from "../lab/output/terminal.js";
import type { BackendContext } from "../lab/server/backend.js";
import { closeBackends, startBackends } from "../lab/session/backends.js";
import { LabError } from "../lab/system/errors.js";
import {
  addBackendOptions,
  type BackendOptions,
  backendsFrom,
  withoutEffect,
} from "./support/backend-options.js";
import {
  addLogOptions,
  chosenCalls,
  explainNoCalls,
  type LogOptions,
  printStreaming,
  rereadCalls,
} from "./support/log-options.js";
import { withExamples } from "./support/options.js";

interface Options extends BackendOptions, LogOptions {
  failOpen?: boolean;
  json?: boolean;
}

export function define(command: Command): void {
  command.argument(
    "[paths...]",
    "webhook files or folders, as for dev; a .jsonl or .json file is a log or fixture",
  );
  addBackendOptions(addLogOptions(command))
    .option("--fail-open", "as for dev: a handler that throws allows")
    .option("--json", "print one object for each call that is not the same, then a summary")
    .action(replay);
  withoutEffect(command, "--watch");
  withExamples(
    command,
    "hooklab replay",
    "hooklab replay build/memory-limit --since 10m",
    "hooklab replay fixtures/*.json",
    "hooklab replay --policy policy/",
  );
}

async function replay(paths: string[], options: Options): Promise<void> {
  const isLog = (path: string): boolean => /\.jsonl?$/i.test(path);
  const logs = [...(options.log ?? []), ...paths.filter(isLog)];
  const chosen = { ...options, log: logs.length > 0 ? logs : undefined };
  const calls = chosenCalls(chosen);
  const replayOptions: ReplayOptions = {
    isServer: (options.exec ?? options.upstream ?? options.policy) !== undefined,
    reread: () => rereadCalls(chosen),
    onTwin: (name, twin) => console.error(printable(`Calls to ${name} are replayed against ${twin.name}.`)),
  };
  const context: BackendContext = {
    watch: false,
    failOpen: options.failOpen ?? false,
    emit(event) {
      if (event.event === "error" || event.event === "notice") console.error(printable(event.message));
    },
    reloaded() {},
  };
  const codePaths = paths.filter((path) => !isLog(path));
  const backends = await startBackends(await backendsFrom(codePaths, options), context);
  const tally = new ReplayTally();
  try {
    for await (const replayed of replayCalls(calls, backends, replayOptions)) {
      tally.add(replayed);
      if (replayed.result === "same") continue;
      if (options.json) await printStreaming(JSON.stringify(replayedAsJson(replayed)));
      else if (replayed.result !== "skipped") await printStreaming(formatReplayed(replayed));
    }
  } finally {
    await closeBackends(backends);
  }
  const { calls: total, skipped, changed } = tally.counts;
  if (total === 0) throw await explainNoCalls(chosen);
  if (options.json) printJson({ event: "summary", ...tally.counts });
  else print(tally.format());
  if (skipped === total) {
    throw new LabError(
      "None of the calls could be replayed.",
      "Give replay the paths and options that dev had. To replay against a hook of another name, choose one recorded hook with --hook.",
    );
  }
  process.exitCode = changed > 0 ? 1 : 0;
}
