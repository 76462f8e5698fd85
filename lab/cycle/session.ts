import { statSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { describeError, LabError } from "../system/errors.js";
import { type DevProcess, nextEvent, startDevProcess } from "./dev-process.js";
import { type Edit, saveMark } from "./edit.js";
import { findProbe, listProbes, type Probe } from "./probes.js";
import { prepareSubject, type Subject, type SubjectOptions } from "./subject.js";
import { findTextEdits } from "./text-edit.js";
import { awaitDecision } from "./timing.js";

export interface SessionOptions extends SubjectOptions {
  execPort?: number;
  certDir?: string;
  plain?: boolean;
  allowNetwork?: boolean;
}

/** One save, in milliseconds. The three parts add up to `total`. */
export interface Sample {
  notice: number;
  load: number;
  roundTrip: number;
  total: number;
}

const MOST_EDITS_TRIED = 5;
const BACK_TO_BACK_SAVES = 3;
const LEAST_PAUSE_MS = 250;

/** A real `dev` on a scratch copy, an edit that changes its decision, and a request that shows it. */
export class SaveSession {
  constructor(
    readonly subject: Subject,
    readonly dev: DevProcess,
    readonly edit: Edit,
    readonly probe: Probe,
  ) {}

  static async open(options: SessionOptions): Promise<SaveSession> {
    const subject = await prepareSubject(options);
    let dev: DevProcess | undefined;
    try {
      dev = await startDevProcess(
        ["dev", "--json", "--port", "0", ...subject.args, ...flagsOf(options)],
        subject.cwd,
      );
      const { edit, probe } = await findEditAndProbe(subject, dev);
      return new SaveSession(subject, dev, edit, probe);
    } catch (error) {
      await dev?.stop();
      subject.copy.remove();
      const { message, fix } = describeError(error);
      throw new LabError(subject.copy.restorePaths(message), fix, { cause: error });
    }
  }

  async save(): Promise<Sample> {
    const { events, cluster } = this.dev;
    const failed = new AbortController();
    const reloaded = nextEvent(events, "reload");
    reloaded.catch((error) => failed.abort(error));
    const saved = saveMark(this.edit);
    // The lab counts from the file's own time, which the kernel rounds down to its last tick.
    const fileTime = statSync(this.edit.file).ctimeMs;
    const total = await awaitDecision(cluster, this.probe, saved, failed.signal);
    const { noticeMs, loadMs } = await reloaded;
    const notice = clamp(fileTime + noticeMs - saved.savedAt, total);
    const load = clamp(loadMs, total - notice);
    return { notice, load, roundTrip: total - notice - load, total };
  }

  /** The slowest of saves with no pause, in milliseconds. They use up the spares, so one waits for a new process. */
  async saveBackToBack(): Promise<number | undefined> {
    if (!this.subject.module) return undefined;
    return Math.max(...(await this.measure(BACK_TO_BACK_SAVES, 0)).map(({ total }) => total));
  }

  /** A pause in which the next process gets warm, as it does while a person types. */
  async findPause(): Promise<number> {
    return pauseAfter(await this.saveBackToBack());
  }

  async measure(count: number, pauseMs: number, onSample?: (done: number) => void): Promise<Sample[]> {
    const samples: Sample[] = [];
    while (samples.length < count) {
      await delay(pauseMs);
      samples.push(await this.save());
      onSample?.(samples.length);
    }
    return samples;
  }

  async close(): Promise<void> {
    await this.dev.stop();
    this.subject.copy.remove();
  }
}

/** A spare does more than a cold load, and starts later. */
export function pauseAfter(backToBack = 0): number {
  return Math.round(LEAST_PAUSE_MS + 1.5 * backToBack);
}

function flagsOf({ execPort, certDir, plain, allowNetwork }: SessionOptions): string[] {
  return [
    execPort && `--exec-port=${execPort}`,
    certDir && `--cert-dir=${certDir}`,
    plain && "--plain",
    allowNetwork && "--allow-network",
  ].filter((flag) => typeof flag === "string");
}

async function findEditAndProbe(subject: Subject, dev: DevProcess): Promise<{ edit: Edit; probe: Probe }> {
  const probes = await listProbes(subject.folders, dev.ready.hooks);
  if (subject.module) {
    const { edit, mark } = subject.module;
    const probe = await findProbe(dev.cluster, probes, mark);
    if (probe) return { edit, probe };
    throw new LabError(`The webhook does not import ${edit.file}.`, "Give --edit a file that it imports.");
  }
  const edits = (await findTextEdits(dev.cluster, probes, subject.sources)).slice(0, MOST_EDITS_TRIED);
  for (const edit of edits.concat(subject.lastResort ?? [])) {
    const saveAndLoad = async (text?: string): Promise<string | undefined> => {
      const reloaded = nextEvent(dev.events, "reload");
      const { mark } = saveMark(edit, text);
      return Promise.race([
        reloaded.then(
          () => mark,
          () => undefined,
        ),
        dev.ended,
      ]);
    };
    const mark = await saveAndLoad();
    const probe = mark && (await findProbe(dev.cluster, probes, mark));
    if (probe) return { edit, probe };
    await saveAndLoad("");
  }
  throw new LabError(
    "Found no text in the code whose edit changes a decision.",
    "Put a manifest that the webhook denies, or a TokenReview that it accepts, in examples/. cycle edits the string that holds its message; --edit names the file.",
  );
}

function clamp(value: number, most: number): number {
  return Math.min(Math.max(value, 0), most);
}
