import { setMaxListeners } from "node:events";
import { type HookSpec, isAdmissionSpec } from "../authoring/hook-spec.js";
import type { KubeObject } from "../cluster/objects.js";
import { PROBE_LABEL } from "../registration/settle.js";
import type { Call } from "../server/backend.js";
import type { Exchange } from "../server/dispatcher.js";
import type { Lab } from "../session/lab.js";
import { chance } from "./chance.js";
import { type Effect, type EffectContext, STAGES, type Undo } from "./effect.js";
import { EFFECTS } from "./effects.js";
import type { ActiveFault, FaultRequest } from "./request.js";
import type { FailurePolicy, Fault } from "./table.js";

export interface InjectionOptions {
  /** A drill's requests are probes, so there probes count as calls. It concerns admission hooks only. */
  forDrill?: boolean;
  failurePolicy?: FailurePolicy;
}

/** One fault, from its start to its end. */
export class Injection {
  readonly effect: Effect;
  readonly context: EffectContext;
  readonly shown: ActiveFault;
  readonly #cleared = new AbortController();
  #undo?: Undo;
  #timer?: NodeJS.Timeout;
  #calls = 0;

  constructor(
    lab: Lab,
    readonly fault: Fault,
    { hook, once, forMs, rate, seed = 1, delayMs }: FaultRequest,
    private readonly options: InjectionOptions,
  ) {
    const limits = { hook, once: once || undefined, forMs, rate, seed: rate && seed, delayMs };
    this.shown = { name: fault.name, ...limits, since: new Date().toISOString() };
    this.effect = EFFECTS[fault.name];
    const covers = (spec: HookSpec): boolean =>
      fault.kinds.includes(spec.kind) &&
      (hook === undefined || spec.name === hook) &&
      (!options.forDrill || isAdmissionSpec(spec));
    const cleared = this.#cleared.signal;
    // Each call that is held listens.
    setMaxListeners(0, cleared);
    this.context = { lab, covers, cleared, delayMs, failurePolicy: options.failurePolicy };
  }

  /** Whether some calls get past it. */
  get isPartial(): boolean {
    return Boolean(this.shown.once) || (this.shown.rate ?? 1) < 1;
  }

  async start(onExpiry: () => void): Promise<void> {
    this.#undo = await this.effect.start?.(this.context);
    if (this.shown.forMs !== undefined) this.#timer = setTimeout(onExpiry, this.shown.forMs).unref();
  }

  async stop(): Promise<void> {
    this.#cleared.abort();
    // A lab that is ending takes its port and registrations with it, and must not write them anew.
    if (!this.context.lab.signal.aborted) await this.#undo?.();
    clearTimeout(this.#timer);
  }

  /** Whether this call meets the fault. A probe always does, and leaves `once` and `rate` as they were. */
  meets(exchange: Exchange): boolean {
    if (!this.effect.onCall || !this.context.covers(exchange.call.hook)) return false;
    if (exchange.isProbe && isSentinel(exchange.call)) return false;
    if (exchange.isProbe && !this.options.forDrill) return true;
    const { rate, seed = 1 } = this.shown;
    const index = this.#calls++;
    return rate === undefined || chance(seed, index) < rate;
  }

  get isSpent(): boolean {
    return Boolean(this.shown.once) && this.#calls > 0;
  }

  /** Whether `older` has to go. Faults that take only some calls can share a stage with another. */
  replaces(older: Injection): boolean {
    if (older.effect.stage !== this.effect.stage || !this.#overlaps(older)) return false;
    return older.fault === this.fault || !this.isPartial;
  }

  /** Whether it stops calls before they reach `other`. */
  masks(other: Injection): boolean {
    const position = ({ effect }: Injection): number => STAGES.indexOf(effect.stage);
    const isElsewhere = other.effect.stage === "cluster";
    return !this.effect.onCall && !isElsewhere && position(this) < position(other) && this.#overlaps(other);
  }

  #overlaps({ context, fault, shown }: Injection): boolean {
    if (fault === this.fault && shown.hook === this.shown.hook) return true;
    return context.lab.workspace.hooks.some((hook) => context.covers(hook) && this.context.covers(hook));
  }
}

/** The dry run that waits for a registration. Held up by a hook that matches everything, it would hold up saves. */
function isSentinel({ review }: Call): boolean {
  return (review.request?.object as KubeObject | undefined)?.metadata?.labels?.[PROBE_LABEL] !== undefined;
}
