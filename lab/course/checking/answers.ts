import { fieldsOf } from "../../authoring/json.js";
import { parseYaml } from "../../manifests/yaml.js";
import type { Trial } from "../../trial/trial.js";
import type { Claim } from "../progress.js";
import type { Examiner } from "./examiner.js";
import { describeTrial, isAdmitted } from "./requests.js";

const ANSWERS = "answers.yaml";

export interface Observation {
  answer: string;
  /** The apiserver's own words. */
  evidence: string;
}

export interface Question {
  /** The experiment, in words. */
  question: string;
  choices: readonly string[];
  observe(): Promise<Observation>;
}

/** What the learner wrote under `key`. It ends the check if that is nothing, or none of the choices. */
export function answerTo(exam: Examiner, key: string, choices?: readonly string[]): string {
  const written = fieldsOf(parseYaml(exam.read(ANSWERS), exam.path(ANSWERS))[0]?.value)[key];
  const answer = String(written ?? "").trim();
  const expected = `an answer to "${key}" in ${ANSWERS}${choices ? `: ${choices.join(", ")}` : ""}`;
  exam.insist(
    answer !== "",
    expected,
    written === undefined ? "the file has no such line" : "it is still blank",
  );
  if (!choices) return answer;
  const choice = choices.find((one) => one.toLowerCase() === answer.toLowerCase());
  exam.insist(choice, expected, `it says "${answer}"`);
  return choice;
}

/** Runs the experiments, in order and only once every prediction is written, and holds each against its result. */
export async function testPredictions(exam: Examiner, questions: Record<string, Question>): Promise<void> {
  const asked = Object.entries(questions).map(([key, one]) => ({
    key,
    ...one,
    predicted: answerTo(exam, key, one.choices),
  }));
  const claims: Record<string, Claim> = {};
  for (const { key, question, predicted, observe } of asked) {
    const { answer: observed, evidence } = await observe();
    claims[key] = { question, predicted, observed, evidence, held: predicted === observed };
  }
  settleClaims(exam, claims);
}

/** Keeps the claims for the notebook, and ends the check at the first that did not hold. */
export function settleClaims(exam: Examiner, claims: Record<string, Claim>): void {
  exam.findings.claims = { ...exam.findings.claims, ...claims };
  for (const [key, { question, predicted, observed, evidence, held }] of Object.entries(claims)) {
    exam.about(question);
    exam.insist(held, `${predicted}, as you wrote under "${key}"`, `${observed}\n${evidence}`);
    exam.note(`${question}: ${observed}`);
  }
}

export const FATES: readonly string[] = ["admitted", "denied", "failed"];

/** `denied` is a webhook's answer. `failed` is a refusal because the call gave no usable answer. */
export function fateOf(trial: Trial): Observation {
  const { verdict, message, response } = trial;
  if (isAdmitted(trial))
    return {
      answer: "admitted",
      evidence: [`HTTP ${response.status}`, ...response.warnings].join(", with the warning: "),
    };
  return { answer: verdict === "denied" ? "denied" : "failed", evidence: message ?? describeTrial(trial) };
}
