// The lab cannot edit or restart a server behind --upstream. So the user saves, and the lab holds the clock.
import { basename, relative } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { fieldsOf } from "../authoring/json.js";
import type { Manifest } from "../cluster/objects.js";
import { programFiles } from "../external/program-files.js";
import { readManifests } from "../manifests/read.js";
import { formatMs } from "../output/terminal.js";
import { type NoticedSave, SaveWatcher } from "../runner/watch.js";
import type { BackendFactory } from "../server/backend.js";
import { runUntilInterrupted } from "../session/foreground.js";
import type { Lab } from "../session/lab.js";
import { openLab } from "../session/open-lab.js";
import { now } from "../system/clock.js";
import { LabError } from "../system/errors.js";
import { createScratchDirectory } from "../system/scratch-directory.js";
import { tryObject } from "../trial/trial.js";
import { type Spread, spreadOf } from "./cycle.js";
import { PAUSE_PER_MS_WAITED } from "./timing.js";

export interface OwnSavesOptions {
  backends: BackendFactory[];
  saves: number;
  watch?: string[];
  tell(text: string): void;
}

/** Times are in milliseconds. */
export interface OwnSavesReport {
  saves: number;
  total: Spread;
  /** Each with the files that were saved, and the file of the example whose answer changed. */
  samples: { total: number; files: string[]; example: string }[];
}

const IDLE_MS = 250;
const LEAST_PAUSE_MS = 2;

/** Times each save until the server answers an example differently. Ctrl-C ends it early. */
export async function timeOwnSaves(options: OwnSavesOptions): Promise<OwnSavesReport> {
  const samples: OwnSavesReport["samples"] = [];
  // A lab that runs in the user's folder is left alone.
  const scratch = createScratchDirectory();
  const enough = new Error("enough saves");
  try {
    const lab = await openLab({ directory: scratch.path, backends: options.backends, port: 0 });
    await runUntilInterrupted(lab, async () => {
      await collect(lab, samples, options);
      throw enough;
    });
  } catch (error) {
    if (error !== enough) throw error;
  } finally {
    scratch.remove();
  }
  if (samples.length === 0) throw new LabError("No save changed a decision, so nothing was timed.");
  return { saves: samples.length, total: spreadOf(samples.map(({ total }) => total)), samples };
}

async function collect(
  lab: Lab,
  samples: OwnSavesReport["samples"],
  { saves, watch, tell }: OwnSavesOptions,
): Promise<void> {
  const answers = await steadyAnswers(lab);
  const { folders, holds, enters } = programFiles(watch);
  let pending: NoticedSave | undefined;
  let wake = new AbortController();
  const onSave = (save: NoticedSave): void => {
    pending = save;
    wake.abort();
  };
  const watcher = new SaveWatcher(onSave, (error) => tell(String(error)));
  lab.onClose(() => watcher.close());
  await watcher.follow({ folders, filter: holds, enters });
  const names = [...new Set([...answers.keys()].map(({ file }) => basename(file)))].join(", ");
  tell(
    `Change what the server says about ${names}, save, and restart it as you usually do. Ctrl-C ends early.`,
  );
  while (samples.length < saves) {
    // Also between saves, so that a change with no save is not credited to the next one.
    const save = pending;
    for (const [example, before] of answers) {
      const answer = await answerTo(lab, example);
      if (answer === undefined || answer === before) continue;
      const total = pending && now() - pending.savedAt;
      const files = pending?.files.map((file) => relative(".", file)) ?? [];
      pending = undefined;
      for (const [other, last] of answers) answers.set(other, (await answerTo(lab, other)) ?? last);
      answers.set(example, answer);
      if (total === undefined) {
        tell(`${basename(example.file)} changed with no save. If you saved a file, name it with --watch.`);
      } else {
        samples.push({ total, files, example: relative(".", example.file) });
        tell(
          `save ${samples.length} of ${saves}: ${files.join(", ")} changed ${basename(example.file)} in ${formatMs(total)}`,
        );
      }
      break;
    }
    if (pending !== save) continue;
    wake = new AbortController();
    const pause = save ? Math.max(LEAST_PAUSE_MS, (now() - save.savedAt) * PAUSE_PER_MS_WAITED) : IDLE_MS;
    await delay(Math.min(pause, IDLE_MS), undefined, { signal: wake.signal }).catch(() => undefined);
    lab.signal.throwIfAborted();
  }
}

/** An answer with a time or a random name in it would pass for a change, so its example is left out. */
async function steadyAnswers(lab: Lab): Promise<Map<Manifest, string>> {
  const answers = new Map<Manifest, string>();
  for (const example of await readManifests(lab.workspace.exampleFolders)) {
    const answer = await answerTo(lab, example);
    if (answer !== undefined) answers.set(example, answer);
  }
  // Long enough for a clock that counts seconds to show.
  if (answers.size > 0) await delay(1000);
  for (const [example, answer] of answers)
    if ((await answerTo(lab, example)) !== answer) answers.delete(example);
  if (answers.size > 0) return answers;
  throw new LabError(
    "No example reaches the server and gets the same answer twice, so a change could not be seen.",
    "Start the server, and put a manifest that it is called for in examples/. hooklab dev shows what each one gets.",
  );
}

/** What the hooks said. A server that is down has said nothing, whatever its failurePolicy makes of that. */
async function answerTo(lab: Lab, { object }: Manifest): Promise<string | undefined> {
  const { calls = [] } = await tryObject(lab, object, { quiet: true });
  const said = calls.map(({ description }) => description);
  if (said.length === 0 || said.some(({ decision }) => decision === "failed")) return undefined;
  return said
    .map(({ hook, decision, message, warnings, patch, kind, reply }) =>
      JSON.stringify([
        hook,
        decision,
        message,
        warnings,
        patch,
        kind === "authenticating" && fieldsOf(fieldsOf(reply).status).user,
      ]),
    )
    .sort()
    .join();
}
