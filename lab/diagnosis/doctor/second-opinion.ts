import type { V1CustomResourceDefinition } from "@kubernetes/client-node";
import { createObject, PROBE_MANAGER } from "../../cluster/apply.js";
import type { ClusterResponse } from "../../cluster/client.js";
import { isAdmitted } from "../../trial/verdict.js";
import { type Counters, followCounters } from "../counters.js";
import { explain } from "../explain/explain.js";
import { checkRules, spell } from "../matching.js";
import { type AdmissionHook, listOne, storageVersionOf } from "../registered.js";
import { blamedCondition } from "../why/observer.js";
import type { Probe, Symptom } from "./finding.js";
import type { Patient } from "./patients.js";
import { type Case, casesFor } from "./questions.js";
import type { Survey } from "./survey.js";

/** How a webhook fared when the apiserver called it. */
export interface Opinion extends Omit<Probe, "from"> {
  symptom?: Symptom;
  /** All that the apiserver's words could mean. */
  causes?: string[];
}

/** Has the apiserver call each webhook, by a dry run or a read. One opinion for each, in order. */
export async function askApiserver(patients: readonly Patient[], survey: Survey): Promise<Opinion[]> {
  const { cluster } = survey.place;
  const attempts = await Promise.all(
    patients.map(async ({ admission }) => {
      const cases = admission ? casesFor(admission.webhook, survey) : [];
      const one = cases.find(({ operation, mayDryRun }) => operation === "CREATE" && mayDryRun);
      const options = { dryRun: true, fieldManager: PROBE_MANAGER };
      return one && { one, response: await createObject(cluster, one.object, options) };
    }),
  );
  const change = attempts.some(Boolean) ? await followCounters(cluster, survey.counters)() : undefined;
  return Promise.all(
    patients.map(({ admission, definition }, index) => {
      const attempt = attempts[index];
      if (admission && attempt) return judgeDryRun(admission, attempt.one, attempt.response, survey, change);
      return definition
        ? readConverted(definition, survey)
        : skipped("its rules take no CREATE that doctor can make up");
    }),
  );
}

function judgeDryRun(
  hook: AdmissionHook,
  one: Case,
  response: ClusterResponse,
  survey: Survey,
  change?: Counters,
): Opinion {
  const { message } = response;
  const about = `a dry-run CREATE of ${spell(one)}${one.namespace ? ` in ${one.namespace}` : ""}`;
  const mutators = survey.patients.flatMap(({ admission }) =>
    admission?.kind === "mutating" && !checkRules(admission.webhook, one, survey.catalog) ? [admission] : [],
  );
  const isNamed = message.includes(`webhook "${hook.webhook.name}"`);
  // The apiserver names no webhook for a patch that it cannot use.
  const isItsPatch =
    mutators.length === 1 && mutators[0] === hook && explain(message)[0]?.name.startsWith("patch-");
  if (blamedCondition(message, hook) >= 0) return failed(about, message, true);
  if (isItsPatch || (isNamed && (!message.includes("denied the request") || response.status >= 500)))
    return failed(about, message);

  if (change && change.of(hook, "failedOpen") > 0) {
    const evidence = `During ${about}, the apiserver counted a failed call to it and admitted the request unchecked.`;
    const fix =
      "The apiserver's log has the cause, after `failing open`. Pass that line to `hooklab explain`.";
    return { result: "failed", detail: evidence, symptom: { cause: "failing-open", evidence, fix } };
  }
  if (isNamed || (change && change.of(hook, "called") > 0))
    return { result: "passed", detail: `answers ${about}` };
  if (!isAdmitted(response)) return skipped(`${about} ended first: ${message}`);
  return skipped(change ? `${about} did not match it` : `${about} was admitted, which does not prove a call`);
}

async function readConverted(definition: V1CustomResourceDefinition, { place }: Survey): Promise<Opinion> {
  const { names, versions } = definition.spec;
  const other = versions.find(({ name, served }) => served && name !== storageVersionOf(definition));
  if (!other) return skipped("no other version is served");
  const about = `a read of ${names.plural} in ${other.name}`;
  const { ok, body, message } = await listOne(place.cluster, definition, other.name);
  if (!ok) return message.includes("conversion webhook") ? failed(about, message) : skipped(message);
  // Not a pass: the apiserver's cache may hold what was converted long ago.
  return skipped(
    body.items.length > 0 ? `${about} works, though perhaps from a cache` : "there is no object to convert",
  );
}

function failed(about: string, message: string, isRisk?: boolean): Opinion {
  const causes = explain(message).map(({ name }) => (name === "denied" ? "handler-crash" : name));
  const [cause = "unknown-failure", ...others] = causes.filter((name) => name !== "lockout");
  const alike = others.length > 0 ? ` (${others.join(", ")} would read the same)` : "";
  const evidence = `The apiserver answers ${about} with: ${message}${alike}`;
  return { result: "failed", detail: evidence, causes, symptom: { cause, evidence, isRisk } };
}

function skipped(detail: string): Opinion {
  return { result: "skipped", detail };
}
