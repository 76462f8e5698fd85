import { setMaxListeners } from "node:events";
import { describeError } from "../system/errors.js";
import { type Trial, tryObject } from "../trial/trial.js";
import type { Drill } from "./exclusive.js";
import type { Fate, Phase } from "./report.js";
import { type DrillRequest, decisionsIn } from "./requests.js";

export interface Sample {
  request: DrillRequest;
  atMs: number;
  ms: number;
  phase: Phase;
  fate: Fate;
  message?: string;
  isAdmitted: boolean;
  /** Refused with no hook's denial behind it. */
  isFailure: boolean;
  /** The apiserver went on without the decision of one of the request's hooks. */
  isBypassed: boolean;
}

/** Dry-run requests through the apiserver, each held against what the healthy lab said to it. */
export class Traffic {
  /** In the order of their answers. */
  readonly samples: Sample[] = [];
  readonly #startedAt = performance.now();
  readonly #pending = new Set<Promise<Sample>>();
  #period: { phase: Phase } = { phase: "before" };
  #timer?: NodeJS.Timeout;

  constructor(
    private readonly drill: Drill,
    private readonly onSample: (sample: Sample) => void,
  ) {
    // Each request under way listens.
    setMaxListeners(0, drill.signal);
  }

  get elapsedMs(): number {
    return performance.now() - this.#startedAt;
  }

  enter(phase: Phase): void {
    this.#period = { phase };
  }

  /** Sends the requests in turn at a steady rate, whether or not earlier ones have been answered. */
  flow(requests: readonly DrillRequest[], perSecond: number): void {
    let turn = 0;
    this.#timer = setInterval(() => {
      const request = requests[turn++ % requests.length];
      if (request) void this.#send(request);
    }, 1000 / perSecond);
  }

  /** Sends them all now. */
  async burst(requests: readonly DrillRequest[]): Promise<Sample[]> {
    const samples = await Promise.all(requests.map((request) => this.#send(request)));
    this.drill.signal.throwIfAborted();
    return samples;
  }

  async stop(): Promise<void> {
    clearInterval(this.#timer);
    await Promise.all(this.#pending);
  }

  #send(request: DrillRequest): Promise<Sample> {
    const { lab, signal } = this.drill;
    const period = this.#period;
    const atMs = this.elapsedMs;
    const sending: Promise<Sample> = tryObject(lab, request.object, { quiet: true, signal })
      .catch((error) => ({ verdict: "error" as const, message: describeError(error).message }))
      .then((trial) => {
        const phase = period === this.#period ? period.phase : "changing";
        const sample = { request, atMs, ms: this.elapsedMs - atMs, phase, ...judge(request, trial) };
        this.#pending.delete(sending);
        this.samples.push(sample);
        if (!signal.aborted) this.onSample(sample);
        return sample;
      });
    this.#pending.add(sending);
    return sending;
  }
}

function judge(
  { hooks, deniedBy }: DrillRequest,
  { verdict, message, calls }: Pick<Trial, "verdict" | "message" | "calls">,
): Omit<Sample, "request" | "atMs" | "ms" | "phase"> {
  const decisions = decisionsIn(calls);
  const isAdmitted = verdict !== "denied" && verdict !== "error";
  const isFailure =
    !isAdmitted && !(verdict === "denied" && decisions.some((one) => one.decision === "denied"));
  const isBypassed = !isFailure && hooks.some((hook) => !decisions.some(({ path }) => path === hook));
  const shouldBeDenied = deniedBy.length > 0;
  let fate: Fate = "right";
  if (isAdmitted && shouldBeDenied) fate = "wrongly-admitted";
  else if (isAdmitted && isBypassed) fate = "unchecked";
  // That includes a validator's denial of an object which a failing mutator left unpatched.
  else if (!isAdmitted && (isFailure || !shouldBeDenied)) fate = "refused";
  return { fate, message: fate === "right" ? undefined : message, isAdmitted, isFailure, isBypassed };
}
