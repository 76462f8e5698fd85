import { existsSync } from "node:fs";
import { askLab } from "../control/client.js";
import { faultNamed } from "../faults/table.js";
import { LabError } from "../system/errors.js";
import { drillNamed, isDrillName, listDrills } from "./built-in.js";
import type { Scenario } from "./scenario.js";

/** The scenarios behind names and paths. With none, the built-in ones that the running lab can take. */
export async function chooseScenarios(names: string[], hook?: string): Promise<Scenario[]> {
  const scenarios: Scenario[] = names.length === 0 ? await builtInScenarios() : [];
  for (const name of names) {
    const isPath = !isDrillName(name) && (existsSync(name) || /[/.]/.test(name));
    scenarios.push(...(isPath ? await scenariosAt(name) : [drillNamed(name)]));
  }
  return scenarios.map((scenario) =>
    hook !== undefined && faultNamed(scenario.fault.name).options.includes("hook")
      ? { ...scenario, fault: { ...scenario.fault, hook } }
      : scenario,
  );
}

async function builtInScenarios(): Promise<Scenario[]> {
  const isShared = (await askLab("status", {}).catch(() => undefined))?.context !== undefined;
  return listDrills()
    .drills.filter(({ fault }) => !(isShared && fault === "lockout"))
    .map(({ name }) => drillNamed(name));
}

async function scenariosAt(path: string): Promise<Scenario[]> {
  const [{ listFiles }, { readScenarios }] = await Promise.all([
    import("../manifests/read.js"),
    import("./scenario-file.js"),
  ]);
  const files = listFiles([path]);
  if (files.length === 0) throw new LabError(`${path}: holds no YAML or JSON file.`, "Name a drill file.");
  return (await Promise.all(files.map(readScenarios))).flat();
}
