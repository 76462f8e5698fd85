import type { HookSpec } from "../authoring/hook-spec.js";
import type { DrillProgress } from "../faults/events.js";
import type { Claim, Injector } from "../faults/injector.js";
import { type Overrides, override, registeredHooks } from "../faults/registration.js";
import type { Lab } from "../session/lab.js";
import { deferred } from "../system/deferred.js";
import { describeError, LabError } from "../system/errors.js";

/** A lab that one drill has to itself. */
export interface Drill {
  lab: Lab;
  injector: Injector;
  claim: Claim;
  /** As they were registered when it began. */
  hooks: HookSpec[];
  /** Aborts when the drill is interrupted. */
  signal: AbortSignal;
  emit(progress: DrillProgress): void;
}

export interface Caller {
  signal?: AbortSignal;
  progress?(update: DrillProgress): void;
}

/** Runs `body` with the lab to itself. However it ends, no fault is left. */
export async function runExclusively<T>(
  injector: Injector,
  name: string,
  { signal, progress }: Caller,
  body: (drill: Drill) => Promise<T>,
): Promise<T> {
  const { lab } = injector;
  const interruption = new AbortController();
  const interrupt = (): void => interruption.abort(new LabError("The drill was interrupted."));
  const over = deferred();
  const claim: Claim = {
    by: "drill",
    interrupt() {
      interrupt();
      return over.promise;
    },
  };
  const emit = (update: DrillProgress): void => {
    lab.events.emit({ event: "drill", name, ...update });
    progress?.(update);
  };

  const release = await injector.take(claim);
  signal?.addEventListener("abort", interrupt);
  if (signal?.aborted) interrupt();
  // The apiserver logs every failed call, and the drill's report says the same in fewer lines.
  const stopWithholding = lab.events.withhold((event) => event.event === "error" && event.during === "call");
  try {
    emit({ step: "started" });
    const hooks = await registeredHooks(lab);
    return await body({ lab, injector, claim, hooks, signal: interruption.signal, emit });
  } catch (error) {
    const cause = interruption.signal.reason ?? error;
    emit({ step: "stopped", message: describeError(cause).message });
    throw cause;
  } finally {
    signal?.removeEventListener("abort", interrupt);
    stopWithholding();
    release();
    over.resolve();
  }
}

export async function withOverrides<T>(lab: Lab, overrides: Overrides, body: () => Promise<T>): Promise<T> {
  const undo = await override(lab, overrides);
  try {
    return await body();
  } finally {
    await undo();
  }
}
