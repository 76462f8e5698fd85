import type { FaultState } from "../../../faults/events.js";
import { familyOf } from "../../protocol.js";
import { type Kept, useEvents, useNewest } from "../link/store.js";

const HEALTHY: FaultState = { active: [], mystery: false, drill: false };

export function useFaultState(): FaultState {
  return useNewest("fault") ?? HEALTHY;
}

/** The steps of the last scenario, matrix or mystery, whoever started it. */
export function useSteps(family: ReturnType<typeof familyOf>): {
  steps: Kept<"drill">[];
  isRunning: boolean;
  stopped?: string;
} {
  const steps = useEvents("drill").filter((step) => familyOf(step) === family);
  const last = steps.at(-1);
  return {
    steps,
    isRunning: last !== undefined && ["started", "timeline", "cell"].includes(last.step),
    stopped: last?.step === "stopped" ? last.message : undefined,
  };
}
