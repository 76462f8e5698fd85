import type { Injector } from "../faults/injector.js";
import { LabError } from "../system/errors.js";
import { type DrillListing, drillNamed, listDrills } from "./built-in.js";
import { type Caller, runExclusively } from "./exclusive.js";
import type { MatrixOptions } from "./matrix.js";
import { Mystery } from "./mystery.js";
import type { DrillReport, MatrixReport, MysteryAnswer, MysteryStart } from "./report.js";
import type { Scenario } from "./scenario.js";

export type DrillMethods = {
  listDrills(): Promise<DrillListing>;
  /** `name` is that of a built-in drill or of a fault. */
  runDrill(params: { name: string } | { scenario: Scenario }, caller?: Caller): Promise<DrillReport>;
  runMatrix(params: MatrixOptions, caller?: Caller): Promise<MatrixReport>;
  startMystery(params: { seed?: number }): Promise<MysteryStart>;
  answerMystery(params: { name?: string; giveUp?: boolean }): Promise<MysteryAnswer>;
};

export function drillMethods(injector: Injector): DrillMethods {
  return {
    listDrills: async () => listDrills(),
    async runDrill(params, caller = {}) {
      const scenario = "scenario" in params ? params.scenario : drillNamed(params.name);
      const { runScenario } = await import("./run.js");
      return runExclusively(injector, scenario.name, caller, (drill) => runScenario(drill, scenario));
    },
    async runMatrix(params, caller = {}) {
      const { runMatrix } = await import("./matrix.js");
      return runExclusively(injector, "matrix", caller, (drill) => runMatrix(drill, params));
    },
    startMystery: async ({ seed }) => new Mystery(injector, seed).start(),
    async answerMystery({ name, giveUp }) {
      const { claim } = injector;
      if (!(claim instanceof Mystery)) {
        throw new LabError("No mystery is open.", "Start one with `hooklab drill mystery`.");
      }
      if (giveUp) return claim.answer();
      if (name) return claim.answer(name);
      throw new LabError("Name the fault, or pass --give-up.", "`hooklab fault list` shows the names.");
    },
  };
}
