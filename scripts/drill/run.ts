import type { Command } from "commander";
import { askLab } from "../../lab/control/client.js";
import { chooseScenarios } from "../../lab/drills/choose.js";
import type { DrillReport } from "../../lab/drills/report.js";
import { formatEntry, formatHeading, formatMatrix, formatSummary } from "../../lab/drills/report-text.js";
import type { Scenario } from "../../lab/drills/scenario.js";
import type { DrillProgress } from "../../lab/faults/events.js";
import { missingHook } from "../../lab/faults/request.js";
import { faultNamed } from "../../lab/faults/table.js";
import { print, printJson } from "../../lab/output/terminal.js";
import type { Lab } from "../../lab/session/lab.js";
import { withFormats } from "../policy/options.js";
import { backendsFrom } from "../support/backend-options.js";
import { withExamples } from "../support/options.js";

interface RunOptions {
  matrix?: boolean;
  hook?: string;
  start?: string;
  output: "terminal" | "json" | "junit";
}

export function defineRun(command: Command): void {
  command
    .argument("[drills...]", "built-in drills, faults, YAML files or folders (default: every built-in drill)")
    .option("--matrix", "run every fault, or the named ones, under Fail and Ignore")
    .option("--hook <name>", "aim the faults at this hook, where they can be aimed")
    .option("--start <path>", "start a lab for this webhook and stop it afterwards, as in CI")
    .action(run);
  withFormats(command, ["terminal", "json", "junit"]);
  withExamples(
    command,
    "hooklab drill run lost-denial",
    "hooklab drill run drills/outage.yaml --json",
    "hooklab drill run --matrix --start . --output junit > drills.xml",
  );
}

async function run(names: string[], options: RunOptions): Promise<void> {
  const faults = options.matrix && names.length > 0 ? names.map((name) => faultNamed(name).name) : undefined;
  const scenarios = options.matrix ? undefined : await chooseScenarios(names, options.hook);
  const lab = options.start === undefined ? undefined : await startLab(options.start);
  try {
    const passed = await (scenarios ? runScenarios(scenarios, options) : runMatrix(faults, options));
    process.exitCode = passed ? 0 : 1;
  } finally {
    await lab?.close();
  }
}

async function runScenarios(scenarios: Scenario[], { hook, output }: RunOptions): Promise<boolean> {
  if (hook !== undefined) {
    // A drill whose fault cannot be aimed would pass a misspelt name over.
    const { hooks } = await askLab("status", {});
    if (!hooks.some(({ name }) => name === hook)) throw missingHook(hooks, hook);
  }
  const say = (text: string): void => void (output === "terminal" && print(text));
  const drills: DrillReport[] = [];
  for (const scenario of scenarios) {
    const onProgress = (update: DrillProgress): void => {
      if (update.step === "started") say((drills.length > 0 ? "\n" : "") + formatHeading(scenario));
      if (update.step === "timeline") say(formatEntry(update.entry));
    };
    const report = await askLab("runDrill", { scenario }, { onProgress });
    say(formatSummary(report));
    drills.push(report);
  }
  const failed = drills.filter(({ passed }) => !passed).length;
  if (drills.length > 1) say(`\n${drills.length - failed} of ${drills.length} drills passed`);
  if (output === "json") printJson({ passed: failed === 0, drills });
  if (output === "junit") print((await import("../../lab/drills/junit.js")).drillsAsJunit(drills));
  return failed === 0;
}

async function runMatrix(faults: string[] | undefined, { hook, output }: RunOptions): Promise<boolean> {
  const showProgress = (text: string): void =>
    void (process.stderr.isTTY && process.stderr.write(`\r\x1b[K${text}`));
  let done = 0;
  const onProgress = ({ step }: DrillProgress): void =>
    showProgress(step === "cell" ? `${++done} cells done` : "");
  const report = await askLab("runMatrix", { faults, hook }, { onProgress });
  if (output === "json") printJson(report);
  else if (output === "junit") print((await import("../../lab/drills/junit.js")).matrixAsJunit(report));
  else print(formatMatrix(report));
  return report.passed;
}

async function startLab(path: string): Promise<Lab> {
  const { openLab } = await import("../../lab/session/open-lab.js");
  const backends = await backendsFrom([path], {});
  return openLab({ directory: ".", backends, port: 0, controllers: false });
}
