import { type DrillMethods, drillMethods } from "../drills/methods.js";
import type { Lab } from "../session/lab.js";
import type { FaultState } from "./events.js";
import { forecast } from "./forecast.js";
import { type Claim, Injector } from "./injector.js";
import { registeredHooks } from "./registration.js";
import { type ActiveFault, type FaultRequest, findObstacle } from "./request.js";
import { FAULTS, type Fault, type FaultName, faultNamed } from "./table.js";

export interface FaultListing extends FaultState {
  /** `unavailable` says why a fault cannot be injected into this lab. */
  faults: (Fault & { unavailable?: string })[];
}

export interface InjectResult {
  fault: ActiveFault;
  /** Faults that it conflicts with, which were cleared. */
  replaced: FaultName[];
  /** Active faults that stop calls before they reach this one. */
  maskedBy: FaultName[];
  /** What to look for, a line for each hook. */
  forecast: string[];
}

export interface ClearResult {
  cleared: FaultName[];
  /** What was running and has been ended. */
  interrupted?: Claim["by"];
}

export type FaultMethods = DrillMethods & {
  listFaults(): Promise<FaultListing>;
  /** Resolves once the next request meets the fault. */
  injectFault(params: FaultRequest): Promise<InjectResult>;
  /** Resolves once the next request is healthy. With no name it also ends a drill or a mystery. */
  clearFaults(params: { name?: string }): Promise<ClearResult>;
};

export function faultMethods(lab: Lab): FaultMethods {
  const injector = new Injector(lab);
  return {
    ...drillMethods(injector),
    async listFaults() {
      const { site, state } = injector;
      return {
        ...state,
        faults: FAULTS.map((fault) => ({ ...fault, unavailable: findObstacle(fault, site)?.message })),
      };
    },
    async injectFault(request) {
      const { injection, replaced, maskedBy } = await injector.inject(request);
      const hooks = (await registeredHooks(lab)).filter(injection.context.covers);
      const circumstances = { failOpen: lab.failOpen, delayMs: request.delayMs };
      return {
        fault: injection.shown,
        replaced,
        maskedBy,
        forecast: forecast(injection.fault, hooks, circumstances),
      };
    },
    async clearFaults({ name }) {
      // Or clearing by name would tell which name is right.
      if (name !== undefined) injector.refuseIfClaimed();
      const { claim } = injector;
      await claim?.interrupt();
      return {
        cleared: await injector.clear(name === undefined ? name : faultNamed(name).name),
        interrupted: claim?.by,
      };
    },
  };
}
