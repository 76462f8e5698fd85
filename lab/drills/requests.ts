import { basename, extname } from "node:path";
import { isAdmissionSpec } from "../authoring/hook-spec.js";
import { type KubeObject, type Manifest, nameOf } from "../cluster/objects.js";
import { readManifests } from "../manifests/read.js";
import type { TracedCall } from "../server/dispatcher.js";
import type { Lab } from "../session/lab.js";
import { describeError, LabError } from "../system/errors.js";
import { mapInBatches } from "../trial/in-batches.js";
import { tryObject } from "../trial/trial.js";
import type { Drill } from "./exclusive.js";
import { stockObjects } from "./stock-objects.js";

/** A request, with what the healthy lab makes of it. */
export interface DrillRequest {
  name: string;
  object: KubeObject;
  /** The paths of the hooks that decide on it, and of those that deny it. */
  hooks: string[];
  deniedBy: string[];
}

export interface Survey {
  requests: DrillRequest[];
  notes: string[];
}

type Candidate = Pick<DrillRequest, "name" | "object">;

/** Tries the manifests, or else the lab's examples, and keeps those that an admission hook decides on. */
export async function surveyRequests(drill: Drill, manifests?: Manifest[]): Promise<Survey> {
  const { lab } = drill;
  if (!lab.workspace.hooks.some(isAdmissionSpec)) {
    throw new LabError(
      "Drills measure admission, and the lab has no validating or mutating hook.",
      "`hooklab fault NAME` and `hooklab drill mystery` work on every kind of hook.",
    );
  }
  const given = manifests ?? (await readManifests(lab.workspace.exampleFolders));
  const { requests, notes } = await survey(drill, given.map(candidateOf));
  if (requests.length > 0) return { requests, notes };

  const stock = manifests ? [] : (await survey(drill, await stockObjects(lab))).requests;
  if (stock.length > 0) {
    return {
      requests: stock,
      notes: [...notes, "No example reaches a hook, so the drill sent objects of its own."],
    };
  }
  throw new LabError(
    ["No request reaches an admission hook, so there is nothing to measure.", ...notes].join(" "),
    "Put a manifest that the hook allows and one that it denies into examples/, beside the webhook.",
  );
}

/** Equal for requests that meet the same hooks with the same result. */
export function wayOf({ hooks, deniedBy }: DrillRequest): string {
  return `${hooks} ${deniedBy}`;
}

/** One request for each way through the hooks. */
export function representatives(requests: readonly DrillRequest[]): DrillRequest[] {
  const byWay = new Map(requests.toReversed().map((one) => [wayOf(one), one]));
  return requests.filter((request) => byWay.get(wayOf(request)) === request);
}

/** The calls that ended in a decision which the apiserver accepts. */
export function decisionsIn(calls: readonly TracedCall[] = []): TracedCall["description"][] {
  return calls
    .map((call) => call.description)
    .filter(({ decision, failure }) => decision !== "failed" && !failure);
}

async function survey({ lab, signal }: Drill, candidates: Candidate[]): Promise<Survey> {
  const results = await mapInBatches(candidates, (candidate) => {
    signal.throwIfAborted();
    return examine(lab, candidate, signal);
  });
  signal.throwIfAborted();
  return {
    requests: results.filter((result) => typeof result === "object"),
    notes: results.filter((result) => typeof result === "string"),
  };
}

/** Gives a note for a request that fails without any fault, and nothing for one that is of no use. */
async function examine(
  lab: Lab,
  candidate: Candidate,
  signal: AbortSignal,
): Promise<DrillRequest | string | undefined> {
  const leftOut = (cause?: string): string =>
    `${candidate.name} is left out, as it fails with no fault: ${cause}`;
  try {
    const { verdict, message, calls = [] } = await tryObject(lab, candidate.object, { quiet: true, signal });
    const decisions = decisionsIn(calls);
    if (verdict === "error" || decisions.length < calls.length) {
      return leftOut(message ?? calls.find(({ description }) => description.message)?.description.message);
    }
    const pathsOf = (some: typeof decisions): string[] => [...new Set(some.map(({ path }) => path))].sort();
    const deniedBy = pathsOf(decisions.filter(({ decision }) => decision === "denied"));
    const isOurs = calls.length > 0 && calls.every(({ call }) => isAdmissionSpec(call.hook));
    // What someone else's webhook denies says nothing about ours.
    if (!isOurs || (verdict === "denied" && deniedBy.length === 0)) return undefined;
    return { ...candidate, hooks: pathsOf(decisions), deniedBy };
  } catch (error) {
    return leftOut(describeError(error).message);
  }
}

function candidateOf({ file, object }: Manifest, index: number, all: Manifest[]): Candidate {
  const stem = basename(file, extname(file));
  const sharesFile = all[index - 1]?.file === file || all[index + 1]?.file === file;
  return { name: sharesFile ? `${stem}/${nameOf(object)}` : stem, object };
}
