import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { execa } from "execa";
import { findLogFiles } from "../../../lab/calls/read-log.js";
import { createObject } from "../../../lab/cluster/apply.js";
import { readManifests } from "../../../lab/manifests/read.js";
import { moduleBackend } from "../../../lab/runner/module-backend.js";
import { openLab } from "../../../lab/session/open-lab.js";
import { LabError } from "../../../lab/system/errors.js";
import { CLI, packageFile } from "../../../lab/system/package-files.js";
import { createScratchDirectory } from "../../../lab/system/scratch-directory.js";
import type { Figure } from "../figure.js";
import { residentMiB } from "../memory.js";
import { medians, timeCommand } from "../timing.js";

const CALLS: number = Number(process.env.BENCH_CALLS ?? 10_000);
// Enough to keep the apiserver busy.
const CLIENTS = 8;
const WEBHOOK: string = packageFile("build/memory-limit");

export async function measure(): Promise<Figure[]> {
  const scratch = createScratchDirectory();
  try {
    const inOrderMs = await recordThroughApiserver(join(scratch.path, "in-order"), 1);
    const atOnceMs = await recordThroughApiserver(join(scratch.path, "at-once"), CLIENTS);
    const log = findLogFiles(join(scratch.path, "in-order"));
    const { replayMs } = await medians(5, { replayMs: () => timeCommand(replayCommand(log)) });
    const once = await peakMiB(log, CALLS);
    const tenTimes = await peakMiB(Array(10).fill(log).flat(), CALLS * 10);
    const count = (calls: number): string => `${calls.toLocaleString("en")} calls`;
    return [
      {
        name: `hooklab replay of ${count(CALLS)}, from start to exit`,
        ours: replayMs,
        unit: "ms",
        peer: { name: "dry runs through a running apiserver, in order", value: inOrderMs },
        target: { faster: 20 },
      },
      {
        name: "The same replay",
        ours: replayMs,
        unit: "ms",
        peer: { name: `the same dry runs, ${CLIENTS} at a time`, value: atOnceMs },
      },
      {
        name: `Peak memory of replay and its children, ${count(CALLS * 10)}`,
        ours: tenTimes,
        unit: "MiB",
        peer: { name: count(CALLS), value: once },
        target: { within: 1.5 },
      },
    ];
  } finally {
    scratch.remove();
  }
}

/** Sends Pods, half of them denied, and leaves their calls in the folder's log. Gives the time taken. */
async function recordThroughApiserver(directory: string, clients: number): Promise<number> {
  const pods = await readManifests(
    ["nolimit", "withlimit"].map((name) => `${WEBHOOK}/examples/${name}.yaml`),
  );
  const lab = await openLab({ directory, backends: [moduleBackend([WEBHOOK])], port: 0, controllers: false });
  try {
    let sent = 0;
    const client = async (): Promise<void> => {
      while (sent < CALLS) {
        for (const { object } of pods) {
          if (sent === CALLS) return;
          const metadata = { ...object.metadata, name: `pod-${++sent}` };
          await createObject(lab.cluster, { ...object, metadata }, { dryRun: true });
        }
      }
    };
    const startedAt = performance.now();
    await Promise.all(Array.from({ length: clients }, client));
    return performance.now() - startedAt;
  } finally {
    await lab.close();
  }
}

function replayCommand(log: string[]): string[] {
  return [process.execPath, CLI, "replay", "--json", WEBHOOK, ...log];
}

/** It also checks that the log holds this many calls, and that all are replayed. */
async function peakMiB(log: string[], calls: number): Promise<number> {
  const child = execa({ reject: false })`${replayCommand(log)}`;
  let peak = 0;
  while (child.exitCode === null && child.signalCode === null) {
    peak = Math.max(peak, await residentMiB(child.pid));
    await delay(25);
  }
  const { stdout } = await child;
  if (JSON.parse(stdout).same !== calls)
    throw new LabError(`Expected ${calls} unchanged calls, but got ${stdout}`);
  return peak;
}
