import { relative } from "node:path";
import { nameOf } from "../cluster/objects.js";
import { percentile } from "../system/clock.js";
import { pauseAfter, type Sample, SaveSession, type SessionOptions } from "./session.js";

export interface CycleOptions extends SessionOptions {
  saves: number;
  /** Between saves. By default it is long enough for the next process to get warm. */
  pauseMs?: number;
  /** Make the same edits under `tsx watch`, or for `exec` with a restart by hand. */
  compare?: boolean;
  onProgress?(text: string): void;
}

export interface Spread {
  p50: number;
  p95: number;
  max: number;
}

/** All times are in milliseconds. */
export interface CycleReport extends Record<keyof Sample, Spread> {
  /** The user's file whose copy was edited. */
  file: string;
  /** The object whose dry run showed the decision, such as `Pod nolimit`. */
  request: string;
  saves: number;
  pauseMs: number;
  /** The slowest of three saves with no pause. Only TypeScript has a process to keep warm. */
  backToBack?: number;
  samples: Sample[];
  compare?: { name: string; total: Spread; samples: number[]; speedup: number };
}

export async function measureCycle(options: CycleOptions): Promise<CycleReport> {
  const { saves, exec, onProgress } = options;
  onProgress?.("starting the lab on a scratch copy");
  const session = await SaveSession.open(options);
  try {
    const backToBack = await session.saveBackToBack();
    const pauseMs = options.pauseMs ?? pauseAfter(backToBack);
    const samples = await session.measure(saves, pauseMs, (done) => onProgress?.(`save ${done} of ${saves}`));
    const spread = (part: keyof Sample): Spread => spreadOf(samples.map((sample) => sample[part]));
    const report: CycleReport = {
      file: relative(process.cwd(), session.subject.copy.restorePaths(session.edit.file)),
      request: `${session.probe().kind} ${nameOf(session.probe())}`.trim(),
      saves,
      pauseMs,
      total: spread("total"),
      notice: spread("notice"),
      load: spread("load"),
      roundTrip: spread("roundTrip"),
      backToBack,
      samples,
    };
    if (!options.compare) return report;

    await session.dev.stop();
    const name = exec === undefined ? "tsx watch" : "restart by hand";
    const { measurePeer } = await import("./peer.js");
    const onSample = (done: number): void => onProgress?.(`${name}: save ${done} of ${saves}`);
    const totals = await measurePeer(session, { ...options, pauseMs, onSample });
    const total = spreadOf(totals);
    return { ...report, compare: { name, total, samples: totals, speedup: total.p50 / report.total.p50 } };
  } finally {
    await session.close();
  }
}

export function spreadOf(samples: number[]): Spread {
  return { p50: percentile(samples, 0.5), p95: percentile(samples, 0.95), max: percentile(samples, 1) };
}
