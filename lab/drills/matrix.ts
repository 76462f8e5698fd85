import { missingHook } from "../faults/request.js";
import { FAULTS, type FailurePolicy, type Fault, faultNamed } from "../faults/table.js";
import { LabError } from "../system/errors.js";
import { assess, NO_DENIAL_NOTE } from "./assess.js";
import { plainDrill } from "./built-in.js";
import { type Drill, withOverrides } from "./exclusive.js";
import { observe } from "./experiment.js";
import { planFor } from "./plan.js";
import type { MatrixCell, MatrixReport } from "./report.js";
import { type DrillRequest, surveyRequests } from "./requests.js";
import type { Scenario } from "./scenario.js";

export interface MatrixOptions {
  /** All by default. */
  faults?: string[];
  /** Aims the faults that can be aimed at this hook, and sends only requests that reach it. */
  hook?: string;
}

const POLICIES: FailurePolicy[] = ["Fail", "Ignore"];
const NOT_RUN = { sent: 0, refused: 0, wronglyAdmitted: null, unchecked: 0, recoveryMs: null, ms: 0 };

/** Runs each fault under both failure policies, and holds the result against the fault table. */
export async function runMatrix(drill: Drill, { faults: names, hook }: MatrixOptions): Promise<MatrixReport> {
  const { lab, emit } = drill;
  const startedAt = performance.now();
  const faults = [...new Set(names?.map(faultNamed) ?? FAULTS)];
  const survey = await surveyRequests(drill);
  const requests = hook === undefined ? survey.requests : reaching(drill, hook, survey.requests);

  const cells: MatrixCell[] = [];
  let deliberateMs = 0;
  for (const failurePolicy of POLICIES) {
    await withOverrides(lab, { failurePolicy }, async () => {
      for (const fault of faults) {
        const scenario = { ...plainDrill(fault), failurePolicy };
        if (fault.options.includes("hook")) scenario.fault.hook = hook;
        const cell = { fault: fault.name, failurePolicy, ...(await runCell(drill, scenario, requests)) };
        if (!cell.skipped) deliberateMs += scenario.fault.delayMs ?? (scenario.timeoutSeconds ?? 0) * 1000;
        cells.push(cell);
        emit({ step: "cell", cell });
      }
    });
  }
  const ran = cells.filter(({ skipped }) => !skipped);
  if (ran.length === 0) throw new LabError(cells[0]?.skipped ?? "The matrix has no fault to run.");
  const position = (cell: MatrixCell): number => faults.findIndex(({ name }: Fault) => name === cell.fault);
  const report = {
    cells: cells.sort((a, b) => position(a) - position(b)),
    ms: Math.round(performance.now() - startedAt),
    deliberateMs,
    passed: cells.every(({ passed }) => passed),
    notes: ran.every((cell) => cell.wronglyAdmitted === null)
      ? [...survey.notes, NO_DENIAL_NOTE]
      : survey.notes,
  };
  emit({ step: "matrix-finished", report });
  return report;
}

async function runCell(
  drill: Drill,
  scenario: Scenario,
  requests: DrillRequest[],
): Promise<Omit<MatrixCell, "fault" | "failurePolicy">> {
  const plan = planFor(drill, scenario, requests);
  if (plan instanceof LabError) return { ...NOT_RUN, skipped: plan.message, checks: [], passed: true };
  const observation = await observe(drill, plan, { marginMs: 0, faultMs: 0 });
  return { ...assess(plan, observation, drill.lab.failOpen), ms: Math.round(observation.ms) };
}

function reaching({ injector: { site } }: Drill, hookName: string, requests: DrillRequest[]): DrillRequest[] {
  const paths = site.hooks.filter(({ name }) => name === hookName).map(({ path }) => path);
  if (paths.length === 0) throw missingHook(site.hooks, hookName);
  return requests.filter(({ hooks }) => hooks.some((path) => paths.includes(path)));
}
