import { LabError } from "../system/errors.js";
import { assess, NO_DENIAL_NOTE } from "./assess.js";
import { type Drill, withOverrides } from "./exclusive.js";
import { observe } from "./experiment.js";
import { planFor } from "./plan.js";
import type { DrillReport, RequestRecord } from "./report.js";
import { surveyRequests } from "./requests.js";
import type { Scenario } from "./scenario.js";
import type { Sample } from "./traffic.js";

const MARGIN_MS = 200;

export async function runScenario(drill: Drill, scenario: Scenario): Promise<DrillReport> {
  const { lab, emit } = drill;
  const { name, description, failurePolicy, durationMs = 1000, requestsPerSecond = 20 } = scenario;
  const { requests, notes } = await surveyRequests(drill, scenario.requests);
  const plan = planFor(drill, scenario, requests);
  if (plan instanceof LabError) throw plan;

  const pace = { perSecond: requestsPerSecond, marginMs: MARGIN_MS, faultMs: durationMs };
  const observation = await withOverrides(lab, { failurePolicy }, () =>
    observe(drill, plan, pace, (entry) => emit({ step: "timeline", entry })),
  );
  const { expected, message, ...assessment } = assess(plan, observation, lab.failOpen);
  const ownPolicies =
    plan.fault.name === "lockout" ? ["Fail" as const] : plan.hooks.map((hook) => hook.failurePolicy);
  const report: DrillReport = {
    name,
    description,
    fault: plan.fault.name,
    failurePolicy: failurePolicy ?? (new Set(ownPolicies).size === 1 ? ownPolicies[0] : undefined),
    ...assessment,
    ms: Math.round(observation.ms),
    timeline: observation.timeline,
    requests: observation.samples.map(recordOf).sort((a, b) => a.atMs - b.atMs),
    notes: assessment.wronglyAdmitted === null ? [...notes, NO_DENIAL_NOTE] : notes,
  };
  emit({ step: "finished", report });
  return report;
}

function recordOf({ atMs, ms, request, phase, fate, message }: Sample): RequestRecord {
  return {
    atMs: Math.round(atMs),
    ms: Math.round(ms * 10) / 10,
    request: request.name,
    phase,
    fate,
    message,
  };
}
