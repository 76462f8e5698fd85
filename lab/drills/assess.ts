import { delayFor } from "../faults/effects/network.js";
import { expectedOutcome } from "../faults/forecast.js";
import { matchesSignature, OUTCOME_TEXT, type Outcome } from "../faults/table.js";
import { timeoutSecondsOf } from "../runner/deadline.js";
import type { Observation } from "./experiment.js";
import type { Plan } from "./plan.js";
import type { Check, Fate, Tally } from "./report.js";
import type { Sample } from "./traffic.js";

export interface Assessment extends Tally {
  expected?: Outcome;
  outcome: Outcome;
  message?: string;
  recoveryMs: number | null;
  checks: Check[];
  passed: boolean;
}

export const NO_DENIAL_NOTE =
  "No request is one that the hook denies, so wrongly admitted requests could not be counted. Add such a manifest to examples/.";

/** The apiserver gives up on a handshake after this long, in other words than for the hook's timeout. */
const HANDSHAKE_TIMEOUT_SECONDS = 10;

/** Where hooks differ, the gravest outcome stands for the drill. */
const BY_GRAVITY: Outcome[] = ["refused", "unchecked", "slow", "unaffected"];

/** Holds what was observed against the scenario's expectations, or else against the fault table. */
export function assess(plan: Plan, { samples, recoveryMs }: Observation, failOpen: boolean): Assessment {
  const { scenario, fault } = plan;
  const met = samples.filter(({ phase, request }) => phase === "fault" && plan.meetsFault(request));
  const failures = met.filter(({ isFailure }) => isFailure);
  const outcome = outcomeOf(plan, met);
  const tally = tallyOf(plan, samples);
  const predictions = predict(plan, failOpen);
  const { message, refused, wronglyAdmitted, recoverWithinMs } = scenario.expect ?? {};
  const isPartial = (scenario.fault.rate ?? 1) < 1;
  // A low rate may spare every request.
  const byTable = scenario.expect === undefined && !(isPartial && outcome === "unaffected");
  const expected = byTable ? BY_GRAVITY.find((one) => predictions.includes(one)) : scenario.expect?.outcome;

  const checks: Check[] = [];
  const check = (expectation: string, passed: boolean, observed: string): void =>
    void checks.push({ expectation, passed, observed });
  const checkMessages = (text: string, matches: (message: string) => boolean): void => {
    const odd = failures.find((sample) => !matches(sample.message ?? ""));
    check(
      `refusals say: ${text}`,
      failures.length > 0 && !odd,
      (odd ?? failures[0])?.message ?? "none was refused",
    );
  };

  if (expected) check(OUTCOME_TEXT[expected], outcome === expected, OUTCOME_TEXT[outcome]);
  if (byTable && !isPartial && predictions.every((one) => one === "refused")) {
    const admitted = met.filter(({ isAdmitted }) => isAdmitted).length;
    check("none slips through", admitted === 0, `${admitted} admitted`);
  }
  const isWordingSure =
    fault.name !== "stalled-handshake" ||
    plan.hooks.every((hook) => timeoutSecondsOf(hook) < HANDSHAKE_TIMEOUT_SECONDS);
  if (byTable && expected === "refused" && fault.signature && isWordingSure) {
    checkMessages(fault.signature, (text) => matchesSignature(fault, text));
  }
  if (message !== undefined) checkMessages(message, (text) => text.includes(message));
  if (refused !== undefined)
    check(`at most ${refused} refused`, tally.refused <= refused, `${tally.refused} refused`);
  if (wronglyAdmitted !== undefined) {
    // With no denial to lose, any request that went unchecked might have been one.
    const count = tally.wronglyAdmitted ?? tally.unchecked;
    const what = tally.wronglyAdmitted === null ? "admitted unchecked" : "wrongly admitted";
    check(`at most ${wronglyAdmitted} wrongly admitted`, count <= wronglyAdmitted, `${count} ${what}`);
  }
  check(
    recoverWithinMs === undefined ? "it recovers" : `it recovers within ${recoverWithinMs} ms`,
    recoveryMs !== null && recoveryMs <= (recoverWithinMs ?? recoveryMs),
    recoveryMs === null ? "answers stayed wrong" : `after ${recoveryMs} ms`,
  );
  const passed = checks.every((one) => one.passed);
  return { ...tally, expected, outcome, message: failures[0]?.message, recoveryMs, checks, passed };
}

function predict({ scenario, fault, hooks }: Plan, failOpen: boolean): Outcome[] {
  if (fault.name === "lockout") return [fault.outcomes[scenario.failurePolicy ?? "Fail"]];
  return hooks.map((hook) => expectedOutcome(fault, hook, { failOpen, delayMs: scenario.fault.delayMs }));
}

function outcomeOf({ scenario, fault, hooks }: Plan, met: Sample[]): Outcome {
  if (met.some(({ isFailure }) => isFailure)) return "refused";
  if (met.some(({ isBypassed }) => isBypassed)) return "unchecked";
  // Timers may fire a millisecond early.
  const delayMs = Math.min(...hooks.map((hook) => delayFor(hook, scenario.fault.delayMs))) - 1;
  return fault.name === "latency" && met.some(({ ms }) => ms >= delayMs) ? "slow" : "unaffected";
}

function tallyOf({ hasDenial }: Plan, samples: Sample[]): Tally {
  const count = (wanted: Fate): number => samples.filter(({ fate }) => fate === wanted).length;
  const wronglyAdmitted = count("wrongly-admitted");
  return {
    sent: samples.length,
    refused: count("refused"),
    wronglyAdmitted: hasDenial || wronglyAdmitted > 0 ? wronglyAdmitted : null,
    unchecked: count("unchecked"),
  };
}
