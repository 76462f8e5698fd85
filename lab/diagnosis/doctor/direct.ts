import type { X509Certificate } from "node:crypto";
import { summarizeCertificate } from "../../../pki/inspect.js";
import { fieldsOf } from "../../authoring/json.js";
import { applyPatch, decodePatch } from "../../calls/patches.js";
import { parseJson } from "../../calls/redact.js";
import { PROBE_MANAGER } from "../../cluster/apply.js";
import { formatMs } from "../../output/terminal.js";
import type { Call } from "../../server/backend.js";
import { crashSiteIn } from "../crash-site.js";
import { checkChain } from "./certificates.js";
import type { Symptom } from "./finding.js";
import type { Patient } from "./patients.js";
import { type Question, questionsFor } from "./questions.js";
import { checkAnswer } from "./replies.js";
import type { Survey } from "./survey.js";
import { type Answer, callOnce, type Destination } from "./wire.js";

// A webhook is expected to answer in milliseconds, and every matching request waits for it.
const SLOW_MS = 900;
const SLOW_SHARE_OF_TIMEOUT = 0.4;

/** Calls a webhook from this machine. Gives what is wrong with it, or else an account of what passed. */
export async function probeDirectly(
  patient: Patient,
  destination: Destination,
  survey: Survey,
): Promise<Symptom | string> {
  const action = (): Promise<Symptom | string> => askQuestions(patient, destination, survey);
  const { lab } = survey.place;
  if (!lab) return action();
  const matches = ({ hook, body }: Call): boolean =>
    hook.name === patient.name && hook.kind === patient.kind && body.includes(`"${PROBE_MANAGER}-`);
  const { result, calls } = await lab.dispatcher.trace({ quiet: false, matches }, action);
  const site = crashSiteIn(calls);
  const isCrash = typeof result !== "string" && result.cause === "handler-crash";
  return isCrash && site ? { ...result, evidence: `${result.evidence}\n${site}` } : result;
}

async function askQuestions(
  patient: Patient,
  destination: Destination,
  survey: Survey,
): Promise<Symptom | string> {
  let leaf: X509Certificate | undefined;
  const ask = async (question: Question): Promise<Answer | Symptom> => {
    const answer = await callOnce(destination, question.review, (chain) => {
      [leaf] = chain;
      return checkChain(chain, destination.serverName, patient, survey);
    });
    return "cause" in answer ? answer : (checkAnswer(patient, question, answer) ?? answer);
  };
  const questions = await questionsFor(patient, survey);
  const results = await Promise.all(questions.map(ask));
  const symptoms = results.filter((result) => "cause" in result);
  if (symptoms[0]) return symptoms.find(({ doubt }) => !doubt) ?? symptoms[0];

  const [question, answer] = [questions[0] as Question, results[0] as Answer];
  const timeoutMs = patient.timeoutSeconds * 1000;
  const slowMs = Math.min(SLOW_MS, timeoutMs * SLOW_SHARE_OF_TIMEOUT);
  if (answer.ms >= slowMs) {
    // Once may be a cold start.
    const again = await ask(question);
    if ("cause" in again) return again;
    if (again.ms >= slowMs) {
      const times = `${formatMs(answer.ms)} and ${formatMs(again.ms)}`;
      return {
        cause: "latency",
        isRisk: again.ms < timeoutMs,
        evidence: `Two replies to ${question.about} took ${times}. The timeout is ${patient.timeoutSeconds} s.`,
      };
    }
  }
  const until = leaf && summarizeCertificate(leaf).notAfter.slice(0, 10);
  return (
    (await checkIdempotence(patient, question, answer, ask)) ??
    `connects, is trusted until ${until}, and answers ${questions.map(({ about }) => about).join(", ")} in ${formatMs(answer.ms)}`
  );
}

/** A mutator that asks to be called again will meet its own output. */
async function checkIdempotence(
  { admission }: Patient,
  question: Question,
  answer: Answer,
  ask: (question: Question) => Promise<Answer | Symptom>,
): Promise<Symptom | undefined> {
  const { review } = question;
  const patchIn = ({ body }: Answer): unknown[] =>
    decodePatch(fieldsOf(fieldsOf(parseJson(body)).response).patch) ?? [];
  if (admission?.webhook.reinvocationPolicy !== "IfNeeded" || !review.request || patchIn(answer).length === 0)
    return undefined;
  const { object } = applyPatch(review.request.object, patchIn(answer));
  const second = await ask({ ...question, review: { ...review, request: { ...review.request, object } } });
  if ("cause" in second) return second;
  const growth =
    JSON.stringify(applyPatch(object, patchIn(second)).object).length - JSON.stringify(object).length;
  const paths = patchIn(second).map((step) => fieldsOf(step).path);
  return growth > 0
    ? {
        cause: "not-idempotent",
        evidence: `Given its own output for ${question.about}, it adds more at ${paths.join(", ")}.`,
      }
    : undefined;
}
