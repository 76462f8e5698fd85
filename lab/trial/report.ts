import type { HookKind } from "../authoring/hook-spec.js";
import { stringifyExactly } from "../authoring/large-integers.js";
import { describeCall } from "../calls/describe.js";
import { applyPatch, decodePatch } from "../calls/patches.js";
import { scrub } from "../calls/secrets.js";
import { type Manifest, nameOf } from "../cluster/objects.js";
import { hintFor } from "../diagnosis/explain/explain.js";
import type { Call, Reply } from "../server/backend.js";
import type { TracedCall } from "../server/dispatcher.js";
import type { CallEvent } from "../session/events.js";
import { errorAt } from "../system/errors.js";
import { diffObjects } from "./diff.js";
import { mapInBatches } from "./in-batches.js";
import { type Trial, type TrialPlace, tryObject } from "./trial.js";
import type { Verdict } from "./verdict.js";

/** What `try` shows for one object. It holds no secret. */
export interface TrialReport {
  file: string;
  line: number;
  kind: string;
  name: string;
  namespace?: string;
  operation: Trial["operation"];
  verdict: Verdict;
  message?: string;
  /** What a failed call probably means. */
  hint?: string;
  warnings: string[];
  /** The lab's hooks, in the order in which they answered. Absent where no lab runs. */
  hooks?: HookReport[];
  /** Where no lab runs: all that the cluster changed, its defaults included. */
  diff?: string;
}

export interface HookReport
  extends Pick<CallEvent, "hook" | "decision" | "message" | "patch" | "problems" | "failure"> {
  kind: HookKind;
  diff?: string;
  /** Set for a mutator that is not idempotent: what it does to its own output. */
  secondDiff?: string;
}

interface ReportPlace extends TrialPlace {
  workspace?: { call(call: Call): Promise<Reply> };
}

/** Dry-runs manifests as `kubectl apply` would send them. */
export function reportOn(
  place: ReportPlace,
  manifests: Manifest[],
  namespace?: string,
): Promise<TrialReport[]> {
  return mapInBatches(manifests, async ({ file, line, object }) => {
    const trial = await tryObject(place, object, { namespace, updateExisting: true }).catch((error) => {
      throw errorAt(`${file}:${line}`, error);
    });
    const { operation, verdict, message, response, calls } = trial;
    return {
      ...{ file, line, kind: object.kind, name: nameOf(object), operation, verdict, message },
      namespace: object.metadata?.namespace ?? (response.ok ? response.body.metadata?.namespace : namespace),
      hint: message && hintFor(message),
      warnings: response.warnings.map(scrub),
      hooks: calls && (await Promise.all(calls.map((traced) => reportCall(place, traced)))),
      diff: !calls && response.ok ? await diffObjects(object, response.body) : undefined,
    };
  });
}

async function reportCall(
  { workspace }: ReportPlace,
  { call, reply, description }: TracedCall,
): Promise<HookReport> {
  const { hook, kind, decision, message, patch, problems, failure } = description;
  const report: HookReport = { hook, kind, decision, message, patch, problems, failure };
  if (decision !== "patched" || !call.review.request) return report;
  const patched = patchedObject(call, reply);
  report.diff = await diffObjects(call.review.request.object, patched);

  // The apiserver may call a mutator again with its own output, on reinvocation or on the next update.
  const review = { ...call.review, request: { ...call.review.request, object: patched } };
  const again: Call = {
    hook: call.hook,
    review,
    body: Buffer.from(stringifyExactly(review)),
    signal: AbortSignal.timeout(30_000),
  };
  const secondReply = await workspace?.call(again);
  if (secondReply && describeCall(again, secondReply).decision === "patched") {
    report.secondDiff = (await diffObjects(patched, patchedObject(again, secondReply))) || undefined;
  }
  return report;
}

function patchedObject({ review }: Call, { body }: Reply): unknown {
  return applyPatch(review.request?.object, decodePatch(JSON.parse(body.toString()).response.patch) ?? [])
    .object;
}
