import type { HookSpec } from "../authoring/hook-spec.js";
import type { Reply } from "../server/backend.js";
import type { Exchange } from "../server/dispatcher.js";
import type { Lab } from "../session/lab.js";
import type { FailurePolicy } from "./table.js";

/** Where faults sit, in the order in which a call meets them. Faults at one stage exclude each other. */
export const STAGES = ["ca-bundle", "address", "port", "certificate", "delay", "reply", "cluster"] as const;

export interface EffectContext {
  lab: Lab;
  /** Whether the fault is aimed at this hook. */
  covers(hook: HookSpec): boolean;
  /** Aborts when the fault is cleared. */
  cleared: AbortSignal;
  delayMs?: number;
  /** For a fault that brings a webhook of its own. */
  failurePolicy?: FailurePolicy;
}

export type Undo = () => Promise<unknown>;

/** Acts on one call. It gives `undefined` when it has answered on the wire itself, or not at all. */
export type CallEffect = (
  exchange: Exchange,
  next: () => Promise<Reply | undefined>,
  context: EffectContext,
) => Promise<Reply | undefined>;

/** Changes the lab. It resolves, and so does its undo, once the change is in effect. */
export type StandingEffect = (context: EffectContext) => Promise<Undo>;

export interface Effect {
  stage: (typeof STAGES)[number];
  onCall?: CallEffect;
  start?: StandingEffect;
}
