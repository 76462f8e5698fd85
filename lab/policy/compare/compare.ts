import { isDeepStrictEqual } from "node:util";
import { stringifyExactly } from "../../authoring/large-integers.js";
import { applyManifests } from "../../cluster/apply.js";
import { type KubeObject, type Manifest, nameOf } from "../../cluster/objects.js";
import { readManifests } from "../../manifests/read.js";
import { exampleFolders, readSetup } from "../../session/folders.js";
import type { Lab } from "../../session/lab.js";
import { percentile } from "../../system/clock.js";
import { describeError, LabError } from "../../system/errors.js";
import { tryObject } from "../../trial/trial.js";
import { swapAdmissionPolicies } from "./admission-policies.js";
import type { Implementation } from "./implementations.js";

export interface Answer {
  verdict: "allowed" | "patched" | "denied" | "error";
  message?: string;
}

/** Of one dry-run request, as its client waits for it. */
export interface Latency {
  medianMs: number;
  p95Ms: number;
  requests: number;
}

export interface Comparison {
  implementations: (Pick<Implementation, "path" | "language"> & Latency)[];
  /** The same requests with no rule in effect. */
  baseline: Latency;
  disagreements: number;
  results: {
    file: string;
    line: number;
    kind: string;
    namespace?: string;
    name: string;
    agree: boolean;
    answers: Answer[];
  }[];
}

type Outcome = Answer & { patched?: unknown };

const DEFAULT_REQUESTS = 200;
// The apiserver and Node are both slower on their first requests.
const WARM_UP_REQUESTS = { atStart: 300, afterChange: 30 };

/** The given manifests, or else the examples beside the implementations, each object once. */
export async function readComparedManifests(
  implementations: readonly Implementation[],
  paths: readonly string[],
): Promise<Manifest[]> {
  const found = await readManifests(paths.length > 0 ? paths : exampleFolders([foldersOf(implementations)]));
  if (found.length === 0) {
    throw new LabError(
      "There is no manifest to compare on.",
      "Name some after the two implementations, or put them in examples/.",
    );
  }
  if (paths.length > 0) return found;
  const texts = found.map(({ object }) => stringifyExactly(object));
  return found.filter((_, at) => texts.indexOf(texts[at] ?? "") === at);
}

/** Dry-runs the manifests under each implementation in turn, on a lab that serves nothing else. */
export async function compare(
  lab: Lab,
  implementations: readonly Implementation[],
  manifests: readonly Manifest[],
  rounds?: number,
): Promise<Comparison> {
  await prepareCluster(lab, await readSetup([foldersOf(implementations)]), manifests);
  const objects = manifests.map(({ object }) => object);
  const requests = rounds ? rounds * objects.length : DEFAULT_REQUESTS;
  await measure(lab, objects, WARM_UP_REQUESTS.atStart);
  const baseline = await measure(lab, objects, requests);

  const outcomes: Outcome[][] = [];
  const measured: Comparison["implementations"] = [];
  for (const [index, { path, language, backends, objects: policies }] of implementations.entries()) {
    await lab.workspace.use([]);
    await swapAdmissionPolicies(lab.cluster, implementations[index - 1]?.objects ?? [], policies);
    await lab.workspace.use(backends);
    const own: Outcome[] = [];
    for (const object of objects) own.push(await ask(lab, object));
    outcomes.push(own);
    measured.push({ path, language, ...(await measure(lab, objects, requests)) });
  }

  const results = manifests.map(({ file, line, object }, at) => {
    const own = outcomes.map((list) => list[at] as Outcome);
    const agree = own.every(
      ({ verdict, patched }) => verdict === own[0]?.verdict && isDeepStrictEqual(patched, own[0].patched),
    );
    const answers = own.map(({ verdict, message }) => ({ verdict, message }));
    return {
      file,
      line,
      kind: object.kind,
      namespace: object.metadata?.namespace,
      name: nameOf(object),
      agree,
      answers,
    };
  });
  return {
    implementations: measured,
    baseline,
    disagreements: results.filter(({ agree }) => !agree).length,
    results,
  };
}

function foldersOf(implementations: readonly Implementation[]): { folders: string[] } {
  return { folders: implementations.map(({ folder }) => folder) };
}

/** A dry run needs its namespace and its kind to exist. */
async function prepareCluster(lab: Lab, setup: Manifest[], manifests: readonly Manifest[]): Promise<void> {
  const needed = [
    ...setup,
    ...manifests.filter(({ object }) => ["Namespace", "CustomResourceDefinition"].includes(object.kind)),
  ];
  const missing = new Map(manifests.map((manifest) => [manifest.object.metadata?.namespace, manifest]));
  for (const { object } of needed) if (object.kind === "Namespace") missing.delete(nameOf(object));
  const bare = [...missing].flatMap(([name, place]) =>
    name ? { ...place, object: { apiVersion: "v1", kind: "Namespace", metadata: { name } } } : [],
  );
  await applyManifests(lab.cluster, [...bare, ...needed]);
}

async function ask(lab: Lab, object: KubeObject): Promise<Outcome> {
  try {
    const { verdict, message, response, calls } = await tryObject(lab, object, { quiet: true });
    // A crash reaches the client as a denial, but must not count as agreeing with one.
    if (calls?.some(({ description }) => description.failure)) return { verdict: "error", message };
    if (verdict !== "patched") return { verdict: verdict === "not-called" ? "allowed" : verdict, message };
    // The rest of the metadata differs between any two requests.
    const {
      metadata: { labels, annotations, finalizers, ownerReferences } = {},
      status,
      ...body
    } = response.body;
    return { verdict, patched: { labels, annotations, finalizers, ownerReferences, body } };
  } catch (error) {
    lab.signal.throwIfAborted();
    return { verdict: "error", message: describeError(error).message };
  }
}

async function measure(lab: Lab, objects: readonly KubeObject[], requests: number): Promise<Latency> {
  const samples: number[] = [];
  // With more objects than requests, the sample is spread over all of them.
  const stride = Math.max(1, Math.floor(objects.length / requests));
  for (let sent = 0; sent < WARM_UP_REQUESTS.afterChange + requests; sent++) {
    const startedAt = performance.now();
    await ask(lab, objects[(sent * stride) % objects.length] as KubeObject);
    if (sent >= WARM_UP_REQUESTS.afterChange) samples.push(performance.now() - startedAt);
  }
  return { medianMs: percentile(samples, 0.5), p95Ms: percentile(samples, 0.95), requests };
}
