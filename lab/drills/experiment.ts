import { setTimeout as delay } from "node:timers/promises";
import { type Drill, withOverrides } from "./exclusive.js";
import type { Plan } from "./plan.js";
import type { Fate, TimelineEntry } from "./report.js";
import { wayOf } from "./requests.js";
import { type Sample, Traffic } from "./traffic.js";

export interface Observation {
  samples: Sample[];
  timeline: TimelineEntry[];
  recoveryMs: number | null;
  ms: number;
}

export interface Pace {
  /** Of steady requests. Without it, one round is sent in each phase. */
  perSecond?: number;
  /** Of healthy traffic before the fault and after the recovery. */
  marginMs: number;
  faultMs: number;
}

const RECOVERY_LIMIT_MS = 10_000;
const RETRY_MS = 25;

const FIRST_OF_FATE: Record<Exclude<Fate, "right">, string> = {
  refused: "was refused",
  unchecked: "was admitted unchecked",
  "wrongly-admitted": "was admitted, though it should be denied",
};

/** Sends requests before, during and after the fault. The caller sets the failure policy. */
export async function observe(
  drill: Drill,
  { scenario, fault, requests, round }: Plan,
  { perSecond, marginMs, faultMs }: Pace,
  onEntry?: (entry: TimelineEntry) => void,
): Promise<Observation> {
  const { lab, injector, claim, signal } = drill;
  const timeline: TimelineEntry[] = [];
  const note = (step: TimelineEntry["step"], text: string): void => {
    if (timeline.some((entry) => entry.step === step)) return;
    const entry = { atMs: Math.round(traffic.elapsedMs), step, text };
    timeline.push(entry);
    onEntry?.(entry);
  };
  const traffic: Traffic = new Traffic(drill, ({ fate, request, message }) => {
    if (fate === "right") return;
    note(`first-${fate}`, `${request.name} ${FIRST_OF_FATE[fate]}${message ? `: ${message}` : ""}`);
  });
  const wait = async (ms: number): Promise<unknown> => ms > 0 && delay(ms, undefined, { signal });

  let clearingAt = 0;
  try {
    if (perSecond) {
      note("started", `${perSecond} requests a second, ${requests.length} different`);
      traffic.flow(requests, perSecond);
      await Promise.all([traffic.burst(round), wait(marginMs)]);
    }
    traffic.enter("changing");
    await withOverrides(lab, { timeoutSeconds: scenario.timeoutSeconds }, async () => {
      try {
        await injector.inject(scenario.fault, {
          claim,
          forDrill: true,
          failurePolicy: scenario.failurePolicy,
        });
        traffic.enter("fault");
        note("injected", `${fault.name} injected`);
        // The round sees to it that each way is seen to its end, however long the fault holds it up.
        await Promise.all([traffic.burst(round), wait(faultMs)]);
      } finally {
        traffic.enter("changing");
        clearingAt = traffic.elapsedMs;
        await injector.clear();
      }
      note("cleared", `${fault.name} cleared`);
    });
    traffic.enter("after");
    const limitMs = Math.max(RECOVERY_LIMIT_MS, scenario.expect?.recoverWithinMs ?? 0);
    while (!(await traffic.burst(round)).every(isRight) && traffic.elapsedMs - clearingAt < limitMs) {
      await wait(RETRY_MS);
    }
    if (recoveryAfter(clearingAt, traffic.samples) !== null) note("recovered", "answers are right again");
    await wait(marginMs);
  } finally {
    await traffic.stop();
  }
  signal.throwIfAborted();
  const recoveryMs = recoveryAfter(clearingAt, traffic.samples);
  note("finished", `${traffic.samples.length} requests sent`);
  return { samples: traffic.samples, timeline, recoveryMs, ms: traffic.elapsedMs };
}

/** The time until every way through the hooks has had a right answer, with no wrong one to follow. */
function recoveryAfter(clearingAt: number, samples: readonly Sample[]): number | null {
  const since = samples.reduce(
    (at, sample) => (isRight(sample) ? at : Math.max(at, sample.atMs)),
    clearingAt,
  );
  const firstRight = new Map<string, number | undefined>();
  for (const { request, atMs, ms } of samples) {
    const way = wayOf(request);
    firstRight.set(way, firstRight.get(way) ?? (atMs > since ? atMs + ms : undefined));
  }
  const times = [...firstRight.values()];
  return times.every((time) => time !== undefined) ? Math.round(Math.max(...times) - clearingAt) : null;
}

function isRight({ fate }: Sample): boolean {
  return fate === "right";
}
