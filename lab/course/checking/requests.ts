import { PROBE_MANAGER } from "../../cluster/apply.js";
import { pathOf, resourceOf } from "../../cluster/discovery.js";
import { type KubeObject, nameOf } from "../../cluster/objects.js";
import type { Call } from "../../server/backend.js";
import type { Lab } from "../../session/lab.js";
import { type Trial, tryObject } from "../../trial/trial.js";
import { judge } from "../../trial/verdict.js";

/** A change to a stored object. Without a patch, it is the object's deletion. */
interface Change {
  stored: KubeObject;
  patch?: object;
}

/** An object stands for its creation. */
export type Request = KubeObject | Change;

/** `patch` is a JSON merge patch, in which `null` removes a field. */
export function update(stored: KubeObject, patch: object): Change {
  return { stored, patch };
}

export function deletion(stored: KubeObject): Change {
  return { stored };
}

/** A dry run through the apiserver that stays out of the call log. */
export async function send(lab: Lab, request: Request): Promise<Trial> {
  // Where the rule is not one of the lab's hooks, its listener cannot tell who was called.
  const place = lab.workspace.hooks.length > 0 ? lab : { cluster: lab.cluster };
  if ("kind" in request) return tryObject(place, request, { quiet: true });
  const { stored, patch } = request;
  const path = pathOf(await resourceOf(lab.cluster, stored), stored.metadata?.namespace, nameOf(stored));
  const matches = ({ review }: Call): boolean =>
    review.request?.name === nameOf(stored) && review.request.dryRun === true;
  const { result: response, calls } = await lab.dispatcher.trace({ matches, quiet: true }, () =>
    lab.cluster.request(patch ? "PATCH" : "DELETE", path, {
      body: patch,
      query: { dryRun: "All", fieldManager: PROBE_MANAGER },
    }),
  );
  return { operation: "UPDATE", ...judge(response, calls), response, calls };
}

export function isAdmitted({ verdict }: Trial): boolean {
  return verdict !== "denied" && verdict !== "error";
}

/** A handler that throws denies too, but not by its own decision. */
export function hasCrashed({ calls = [] }: Trial): boolean {
  return calls.some(({ description }) => description.failure);
}

/** What became of a request, in the apiserver's words where it has any. */
export function describeTrial({ verdict, message, calls = [] }: Trial): string {
  const failure = calls.find(({ description }) => description.failure)?.description.failure;
  if (failure)
    return [failure.message, /^\s+(at .*)/m.exec(failure.stack ?? "")?.[1]].filter(Boolean).join("\n");
  if (verdict === "not-called") return "admitted, with no call to the hook";
  const outcome = verdict === "error" ? "refused" : verdict;
  return message ? `${outcome}: ${message}` : outcome;
}
