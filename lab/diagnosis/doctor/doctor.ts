import { scrub } from "../../calls/secrets.js";
import { PROBE_MANAGER } from "../../cluster/apply.js";
import type { Call } from "../../server/backend.js";
import { describeError } from "../../system/errors.js";
import { type CauseName, causeNamed, isVague } from "../explain/explain.js";
import { type Place, unregisteredHooks } from "../registered.js";
import { checkBundle } from "./certificates.js";
import { probeDirectly } from "./direct.js";
import type { DoctorReport, Finding, Probe, Symptom, Vantage } from "./finding.js";
import { addressOf, kubectl, type Patient } from "./patients.js";
import { findRisks, isAsTheLabWroteIt, locksOut } from "./risks.js";
import { askApiserver, type Opinion } from "./second-opinion.js";
import { type Route, traceRoute } from "./service.js";
import { type Survey, surveyOf } from "./survey.js";

type Observed = Symptom & { from: Vantage };

/** What is known of one webhook so far. */
interface Chart {
  patient: Patient;
  route: Route;
  probes: Probe[];
  symptom?: Observed;
}

/** Causes that mean that nothing is there to answer. */
const DEAD = ["refuse", "no-such-host", "unreachable", "service-not-found", "no-endpoints"];

const EXEMPT_LATER =
  "covers kube-system, which does no harm in the lab. On a real cluster exempt it with a namespaceSelector, as `hooklab export` does.";

/** Examines every webhook on the cluster, from its configuration and by probes. It stores nothing. */
export async function doctor(place: Place): Promise<DoctorReport> {
  const survey = await surveyOf(place);
  const charts = await Promise.all(survey.patients.map((patient) => examine(patient, survey)));

  const open = charts.filter((chart) => needsApiserver(chart, charts, survey));
  const opinions = await quietly(place, () =>
    askApiserver(
      open.map(({ patient }) => patient),
      survey,
    ),
  );
  for (const [index, chart] of open.entries()) addOpinion(chart, opinions[index] as Opinion, survey);

  const findings = findUnregistered(survey);
  const notes = [...survey.notes, ...charts.flatMap(noteIfUntested)];
  for (const chart of charts) {
    const { patient } = chart;
    for (const symptom of symptomsOf(chart, survey)) {
      if (symptom.cause === "kube-system-not-excluded" && isAsTheLabWroteIt(patient, place))
        notes.push(`${patient.name} ${EXEMPT_LATER}`);
      else findings.push(toFinding(patient, symptom));
    }
  }
  return {
    findings: findings.sort((a, b) => a.severity.localeCompare(b.severity)),
    webhooks: charts.map(({ patient, probes }) => ({
      ...identify(patient),
      address: addressOf(patient),
      probes: probes.map((probe) => ({ ...probe, detail: scrub(probe.detail) })),
    })),
    notes,
  };
}

/** A dry run may set off a conversion, which has no field manager to keep it out of the call log. */
async function quietly<Result>({ lab }: Place, action: () => Promise<Result>): Promise<Result> {
  const matches = ({ hook, body }: Call): boolean =>
    hook.kind === "converting" && body.includes(`"${PROBE_MANAGER}"`);
  return lab ? (await lab.dispatcher.trace({ quiet: true, matches }, action)).result : action();
}

function findUnregistered({ place, patients }: Survey): Finding[] {
  return unregisteredHooks(place, patients).map(({ name, kind }) => ({
    ...{ webhook: name, kind, severity: "error", cause: "not-registered", from: "the configuration" },
    evidence: "The lab serves this hook, but nothing on the cluster points at it, so it is never called.",
    fix: "Its registration was deleted or changed by hand. Restart `hooklab dev` to write it again.",
  }));
}

/** With no finding, a webhook that never gave a good answer would otherwise pass for healthy. */
function noteIfUntested({ patient, probes, symptom }: Chart): string[] {
  const hasAnswered = probes.some(({ from, result }) => result === "passed" && from !== "the configuration");
  return symptom || hasAnswered ? [] : [`No probe could show whether ${patient.name} works.`];
}

async function examine(patient: Patient, survey: Survey): Promise<Chart> {
  const chart: Chart = { patient, route: {}, probes: [] };
  // An address that Node cannot parse must not end the examination of the others.
  await probe(chart, survey).catch((error) =>
    chart.probes.push({ from: "this machine", result: "skipped", detail: describeError(error).message }),
  );
  return chart;
}

async function probe(chart: Chart, survey: Survey): Promise<void> {
  const { patient } = chart;
  const route = await traceRoute(patient, survey.place);
  chart.route = route;
  const record = (from: Vantage, result: Symptom | string | undefined): void => {
    if (result === undefined) return;
    if (typeof result === "string") chart.probes.push({ from, result: "passed", detail: result });
    else {
      chart.probes.push({ from, result: "failed", detail: result.evidence });
      chart.symptom = { ...result, from };
    }
  };
  record("the configuration", checkBundle(patient, survey) ?? route.symptom ?? route.account);
  if (chart.symptom) return;
  if (route.destination) record("this machine", await probeDirectly(patient, route.destination, survey));
  else {
    const detail =
      "a Service's address is inside the cluster, so its certificate and replies cannot be probed from here";
    chart.probes.push({ from: "this machine", result: "skipped", detail });
  }
}

/** The lab's apiserver runs on this machine, so it sees the network as the probes do. */
function isInDoubt({ symptom }: Chart, { place }: Survey): boolean {
  return symptom?.doubt !== undefined && !(symptom.doubt === "place" && place.lab?.controlPlane);
}

function needsApiserver(chart: Chart, all: readonly Chart[], survey: Survey): boolean {
  const { patient, route, symptom } = chart;
  if (symptom) return isInDoubt(chart, survey) && Boolean(patient.admission ?? patient.definition);
  if (!route.destination || !survey.place.lab?.controlPlane) return true;
  // In the lab a dry run adds little to the probe, and would only wait for another webhook that is broken.
  return patient.admission !== undefined && all.every((other) => !other.symptom);
}

function addOpinion(chart: Chart, { symptom, causes, ...probe }: Opinion, survey: Survey): void {
  const from = "the apiserver";
  const own = chart.symptom;
  chart.probes.push({ from, ...probe });
  if (symptom) {
    // The direct probe tells apart what the apiserver words alike.
    const agrees =
      own && (!causes || causes.includes(own.cause) || (own.doubt !== "place" && causes.every(isVague)));
    chart.symptom = agrees
      ? { ...own, evidence: `${own.evidence} ${symptom.evidence}` }
      : { ...symptom, from };
  } else if (own && isInDoubt(chart, survey)) {
    const evidence = `${own.evidence} The apiserver may fare better, which could not be tested: ${probe.detail}.`;
    chart.symptom =
      probe.result === "passed" || own.doubt === "sample" ? undefined : { ...own, evidence, isRisk: true };
  }
}

function symptomsOf({ patient, route, symptom }: Chart, survey: Survey): Observed[] {
  if (symptom && !symptom.isRisk && DEAD.includes(symptom.cause) && locksOut(patient, survey)) {
    const evidence = `${symptom.evidence} It has wildcard rules and failurePolicy Fail, so writes fail everywhere, kube-system included.`;
    const command = kubectl(
      survey.place,
      "delete",
      `${patient.kind}webhookconfiguration`,
      patient.configuration ?? "",
    );
    return [{ cause: "lockout", evidence, command, from: symptom.from }];
  }
  const risks = findRisks(patient, survey, route.selector).map(
    (risk): Observed => ({ ...risk, from: risk.isRisk ? "the configuration" : "the apiserver" }),
  );
  return symptom ? [symptom, ...risks] : risks;
}

function toFinding(patient: Patient, { cause, evidence, fix, command, isRisk, from }: Observed): Finding {
  return {
    ...identify(patient),
    severity: isRisk ? "warning" : "error",
    cause,
    evidence: scrub(evidence),
    from,
    fix: [fix ?? causeNamed(cause as CauseName).fix, command].filter(Boolean).join("\n"),
  };
}

function identify({
  name,
  kind,
  configuration,
}: Patient): Pick<Finding, "webhook" | "kind" | "configuration"> {
  return { webhook: name, kind, configuration };
}
