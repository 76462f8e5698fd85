import { randomUUID } from "node:crypto";
import type { Operation } from "../../authoring/hook-spec.js";
import { rememberSecrets, scrub } from "../../calls/secrets.js";
import { awaitBootstrap } from "../../cluster/bootstrap.js";
import type { ClusterResponse } from "../../cluster/client.js";
import { type ApiResource, discoverResources } from "../../cluster/discovery.js";
import { type Manifest, nameOf } from "../../cluster/objects.js";
import { ADMISSION_KINDS, type AdmissionKind } from "../../registration/configurations.js";
import type { Call } from "../../server/backend.js";
import type { TracedCall } from "../../server/dispatcher.js";
import { errorAt, LabError } from "../../system/errors.js";
import { pastTokenCache } from "../../trial/trial.js";
import { isAdmitted } from "../../trial/verdict.js";
import { Counters, followCounters } from "../counters.js";
import { crashSiteIn } from "../crash-site.js";
import { handlerFailureIn, hintFor } from "../explain/explain.js";
import { spell } from "../matching.js";
import { type AdmissionHook, listAdmissionHooks, type Place, unregisteredHooks } from "../registered.js";
import { decide, type HookAnswer, type Sighting } from "./decide.js";
import { blamedCondition, blamedHook, isUnauthorized, type Observer, watchCounters } from "./observer.js";
import { answerForConversion, answerForLabHooks, concerns } from "./other-hooks.js";
import { bearsMark, type PlannedRequest, planRequest, type RequestChoice } from "./request.js";
import { openWitnesses } from "./witness.js";

export interface WhyParams extends RequestChoice {
  manifests: Manifest[];
}

/** Who is called for one object. It holds no secret. */
export interface WhyReport {
  file: string;
  line: number;
  kind: string;
  name: string;
  namespace?: string;
  operation: Operation;
  /** As kubectl spells it, with any subresource. */
  resource: string;
  /** Of the dry run. */
  outcome: "admitted" | "refused" | "not-sent";
  /** Why it was refused, or not sent. */
  message?: string;
  hint?: string;
  hooks: HookAnswer[];
}

const GRANT_FIRST =
  "Authorization comes before admission. Bind a role to this user to see what the hooks do.";

interface Survey {
  place: Place;
  hooks: AdmissionHook[];
  catalog: ApiResource[];
  /** Those whose admission plugin is off. */
  offKinds: AdmissionKind[];
  observer: Observer;
}

/** Says for each object and each registered hook whether the hook is called, and if not, what keeps it out. */
export async function why(place: Place, { manifests, ...choice }: WhyParams): Promise<WhyReport[]> {
  const { cluster, lab } = place;
  if (choice.asGroups?.length && !choice.as) throw new LabError("--as-group needs a user.", "Add --as NAME.");
  const [hooks, catalog, counters] = await Promise.all([
    listAdmissionHooks(cluster),
    discoverResources(cluster),
    Counters.read(cluster),
    choice.as && lab?.controlPlane && awaitBootstrap(cluster, lab.signal),
  ]);
  const offKinds = ADMISSION_KINDS.filter((kind) => counters?.isPluginOff(kind));
  const liveKinds = hooks.map(({ kind }) => kind).filter((kind) => !offKinds.includes(kind));
  const feed = followCounters(cluster, counters);
  const observer = lab?.controlPlane
    ? await openWitnesses(lab, hooks, liveKinds, feed)
    : watchCounters(cluster, hooks, feed);
  try {
    const objects = manifests.map(({ object }) => object);
    const reports: WhyReport[] = [];
    for (const { file, line, object } of manifests) {
      rememberSecrets(object);
      const sent =
        lab?.controlPlane && object.kind === "TokenReview" ? pastTokenCache(object, randomUUID()) : object;
      const report = await planRequest(place, sent, choice, objects)
        .then((request) => examine({ place, hooks, catalog, offKinds, observer }, request))
        .catch((error) => {
          throw errorAt(`${file}:${line}`, error);
        });
      reports.push({ file, line, ...report });
    }
    return reports;
  } finally {
    await observer.close();
  }
}

async function examine(survey: Survey, request: PlannedRequest): Promise<Omit<WhyReport, "file" | "line">> {
  const { place, hooks, catalog, offKinds } = survey;
  const { object, namespace, operation, obstacle } = request;
  const run = obstacle ? undefined : await dryRun(survey, request);
  const ending = run && !isAdmitted(run.response) ? scrub(run.response.message) : undefined;

  const admission: HookAnswer[] = [];
  for (const [index, hook] of hooks.entries()) {
    const sighting: Sighting | undefined = offKinds.includes(hook.kind)
      ? { isPluginOff: true }
      : run?.sightings[index];
    const mutators = admission.filter(({ kind, called }) => kind === "mutating" && called !== false);
    const answer = decide(
      hook,
      { ...sighting, conditions: sighting?.conditions ?? failedConditions(hook, ending) },
      { request, catalog, ending, mutators: mutators.map((mutator) => mutator.hook) },
    );
    const decision = sighting?.failedOpen ? "failed" : decisionOf(hook, hooks, ending, run?.calls);
    admission.push({ ...answer, decision: answer.called ? decision : undefined });
  }
  const others = answerForLabHooks(place.lab?.workspace.hooks ?? [], request, ending, run?.calls);
  const all = [
    ...others.filter(({ kind }) => kind !== "converting"),
    ...admission,
    ...(await answerForConversion(place, request, ending, run?.calls)),
    ...others.filter(({ kind }) => kind === "converting"),
  ];
  const unregistered = unregisteredHooks(
    place,
    all.map(({ hook, kind }) => ({ name: hook, kind })),
  ).map(
    ({ name, kind }): HookAnswer => ({
      ...{ hook: name, kind, called: false, excludedBy: "not-registered", basis: "reasoning" },
      reason: "the lab serves it, but nothing on the cluster points at it",
    }),
  );
  const hint = ending && (hintFor(ending) ?? (isUnauthorized(ending) ? GRANT_FIRST : undefined));
  const site = hint && handlerFailureIn(ending) && crashSiteIn(run?.calls ?? []);
  return {
    ...{ kind: object.kind, name: nameOf(object), namespace, operation, resource: spell(request) },
    outcome: obstacle ? "not-sent" : ending ? "refused" : "admitted",
    message: obstacle ?? ending,
    hint: site ? `${hint} ${site}` : hint,
    hooks: [...all, ...unregistered].map((answer) => ({ ...answer, reason: scrub(answer.reason) })),
  };
}

async function dryRun(
  { place: { lab }, observer }: Survey,
  request: PlannedRequest,
): Promise<{ response: ClusterResponse; sightings: Sighting[]; calls?: TracedCall[] }> {
  if (!lab) return observer.observe(request);
  const bears = (call: Call, mark?: number): boolean =>
    mark !== undefined && bearsMark(call.review.request?.options, mark);
  const { validating: real, mutating: copy } = observer.marks;
  const { result, calls } = await lab.dispatcher.trace(
    { quiet: true, matches: (call) => bears(call, real) || bears(call, copy) || concerns(call, request) },
    () => observer.observe(request),
  );
  return { ...result, calls: calls.filter(({ call }) => !bears(call, copy)) };
}

/** A condition that fails under `Fail` ends the request with an error that quotes it. */
function failedConditions(hook: AdmissionHook, ending = ""): Sighting["conditions"] {
  const failed = hook.webhook.failurePolicy === "Ignore" ? -1 : blamedCondition(ending, hook);
  return failed < 0
    ? undefined
    : hook.webhook.matchConditions?.map((_, at) => (at === failed ? "error" : "true"));
}

function decisionOf(
  hook: AdmissionHook,
  hooks: readonly AdmissionHook[],
  ending = "",
  calls: readonly TracedCall[] = [],
): HookAnswer["decision"] {
  if (blamedHook(ending, hooks) === hook) return ending.includes("denied the request") ? "denied" : "failed";
  return calls.find(({ call }) => call.hook.kind === hook.kind && call.hook.name === hook.webhook.name)
    ?.description.decision;
}
