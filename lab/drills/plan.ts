import { type AdmissionSpec, isAdmissionSpec } from "../authoring/hook-spec.js";
import { checkRequest, findObstacle } from "../faults/request.js";
import type { Fault } from "../faults/table.js";
import { LabError } from "../system/errors.js";
import type { Drill } from "./exclusive.js";
import { type DrillRequest, representatives } from "./requests.js";
import type { Scenario } from "./scenario.js";
import { BYSTANDER } from "./stock-objects.js";

/** A scenario, fitted to the lab's hooks and requests. */
export interface Plan {
  scenario: Scenario;
  fault: Fault;
  /** Those that have the fault and that a request reaches, with the scenario's options. */
  hooks: AdmissionSpec[];
  requests: DrillRequest[];
  /** One for each way through the hooks. */
  round: DrillRequest[];
  meetsFault(request: DrillRequest): boolean;
  /** Whether a request is sent that a hook with the fault should deny. */
  hasDenial: boolean;
}

/** Gives the reason instead, where the scenario cannot run on this lab. */
export function planFor(drill: Drill, scenario: Scenario, surveyed: DrillRequest[]): Plan | LabError {
  const fault = checkRequest(scenario.fault);
  const obstacle = findObstacle(fault, drill.injector.site, scenario.fault.hook);
  if (obstacle) return obstacle;

  const aimed = drill.hooks.filter(({ name }) => name === scenario.fault.hook);
  if (aimed[0] && !aimed.some(isAdmissionSpec)) {
    return new LabError(
      `Drills cover validating and mutating hooks, and "${aimed[0].name}" is ${aimed[0].kind}.`,
      "Break it with `hooklab fault` instead.",
    );
  }
  const hooks = drill.hooks
    .filter(isAdmissionSpec)
    .filter(({ kind, name }) => fault.kinds.includes(kind) && (scenario.fault.hook ?? name) === name)
    .filter(({ path }) => surveyed.some((request) => request.hooks.includes(path)))
    .map((hook) => ({
      ...hook,
      failurePolicy: scenario.failurePolicy ?? hook.failurePolicy ?? "Fail",
      timeoutSeconds: scenario.timeoutSeconds ?? hook.timeoutSeconds,
    }));
  if (hooks.length === 0) {
    return new LabError(
      `No request reaches an admission hook that would have ${fault.name}.`,
      "Add a manifest for that hook to examples/.",
    );
  }
  const isLockout = fault.name === "lockout";
  const bystander = { name: "bystander", object: BYSTANDER, hooks: [], deniedBy: [] };
  const requests = isLockout ? [...surveyed, bystander] : surveyed;
  const hasFault = (path: string): boolean => hooks.some((hook) => hook.path === path);
  return {
    scenario,
    fault,
    hooks,
    requests,
    round: representatives(requests),
    meetsFault: (request) => isLockout || request.hooks.some(hasFault),
    hasDenial: requests.some(({ deniedBy }) => deniedBy.some(hasFault)),
  };
}
