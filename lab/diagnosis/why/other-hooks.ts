import type { V1CustomResourceDefinition } from "@kubernetes/client-node";
import type { AuthorizingSpec, HookSpec } from "../../authoring/hook-spec.js";
import { fieldsOf } from "../../authoring/json.js";
import { DEFINITIONS_PATH } from "../../registration/conversion.js";
import type { Call } from "../../server/backend.js";
import type { TracedCall } from "../../server/dispatcher.js";
import { isAbout } from "../../trial/trial.js";
import { spell } from "../matching.js";
import { type Place, storageVersionOf } from "../registered.js";
import type { HookAnswer } from "./decide.js";
import { isUnauthorized } from "./observer.js";
import type { PlannedRequest } from "./request.js";

/** Whether a call that is no admission review is about this request. Such calls carry no mark. */
export function concerns(call: Call, { object, headers }: PlannedRequest): boolean {
  const user = headers["impersonate-user"];
  const isOfUser =
    call.hook.kind === "authorizing" && user !== undefined && fieldsOf(call.review.spec).user === user;
  return isOfUser || isAbout(call, object);
}

/** Answers for the lab's authentication, authorization and conversion hooks. `calls` is absent with no dry run. */
export function answerForLabHooks(
  hooks: readonly HookSpec[],
  request: PlannedRequest,
  ending: string | undefined,
  calls?: readonly TracedCall[],
): HookAnswer[] {
  return hooks.flatMap((hook): HookAnswer[] => {
    const call = calls?.find(
      (traced) => traced.call.hook.name === hook.name && traced.call.hook.kind === hook.kind,
    );
    const about = { hook: hook.name, kind: hook.kind, basis: calls ? "apiserver" : "reasoning" } as const;
    const seen = { ...about, called: true, decision: call?.description.decision };
    switch (hook.kind) {
      case "authenticating":
        if (call)
          return [{ ...seen, reason: "the TokenReview holds a token that the apiserver does not know" }];
        return [
          {
            ...about,
            called: false,
            reason:
              "it is asked only about a token that the apiserver does not know, and the admin's is known",
          },
        ];
      case "authorizing":
        if (call) return [{ ...seen, reason: "it is asked whether the user may do this" }];
        return [{ ...about, ...explainAuthorizer(hook, request, ending, calls) }];
      case "converting":
        // That of the object's own definition is answered from the cluster.
        if (hook.crd === spell({ ...request, subresource: "" })) return [];
        return [{ ...about, configuration: hook.crd, called: false, reason: `it converts only ${hook.crd}` }];
      default:
        return [];
    }
  });
}

/** The answer for the conversion webhook of the object's own definition, the lab's or not. */
export async function answerForConversion(
  { cluster, lab }: Place,
  request: PlannedRequest,
  ending: string | undefined,
  calls?: readonly TracedCall[],
): Promise<HookAnswer[]> {
  const { resource, operation } = request;
  if (!resource.group.includes(".")) return [];
  const name = spell({ resource, subresource: "" });
  const { ok, body } = await cluster.request<V1CustomResourceDefinition>(
    "GET",
    `${DEFINITIONS_PATH}/${name}`,
  );
  if (!ok || body.spec.conversion?.strategy !== "Webhook") return [];

  const own = lab?.workspace.hooks.find((hook) => hook.kind === "converting" && hook.crd === name);
  const about = { hook: own?.name ?? name, kind: "converting", configuration: name } as const;
  const storage = storageVersionOf(body);
  const differs = storage !== resource.version;
  const reason = differs
    ? `the object is in ${resource.version} and is stored as ${storage}`
    : `the object is in the storage version, ${storage}`;
  // A call that fails on the way, as in TLS, never arrives among `calls`.
  if (ending?.includes("conversion webhook for"))
    return [{ ...about, called: true, reason, basis: "apiserver", decision: "failed" }];
  if (!own || !calls) {
    const isSure = ending === undefined || operation !== "CREATE";
    const doubt = differs && !isSure ? "; not determined: whether the request gets that far" : "";
    return [{ ...about, called: doubt ? null : differs, reason: reason + doubt, basis: "reasoning" }];
  }
  const call = calls.find((traced) => traced.call.hook.kind === "converting");
  const surprise = differs ? "the request ends first" : "a webhook or a field manager needs another version";
  return [
    {
      ...about,
      called: call !== undefined,
      reason: differs === (call !== undefined) ? reason : `${reason}, but ${surprise}`,
      basis: "apiserver",
      decision: call?.description.decision,
    },
  ];
}

function explainAuthorizer(
  { matchConditions = [], afterRbac }: AuthorizingSpec,
  { headers, obstacle }: PlannedRequest,
  ending = "",
  calls?: readonly TracedCall[],
): Pick<HookAnswer, "called" | "reason" | "excludedBy"> {
  if (!headers["impersonate-user"] || [headers["impersonate-group"]].flat().includes("system:masters")) {
    return { called: false, reason: "the user is in system:masters, which skips every authorizer; try --as" };
  }
  if (!calls) return { called: null, reason: `not determined, because ${obstacle}` };
  const decider = calls.find(
    ({ call, description }) => call.hook.kind === "authorizing" && description.decision !== "no-opinion",
  );
  if (decider)
    return { called: false, excludedBy: "not-reached", reason: `${decider.call.hook.name} decided first` };
  if (afterRbac && !isUnauthorized(ending))
    return {
      called: false,
      excludedBy: "not-reached",
      reason: "RBAC is asked first, and allows the request",
    };
  if (matchConditions.length === 0)
    return { called: false, reason: "no call arrived; `hooklab doctor` says why" };
  const all = matchConditions.map(({ expression }) => expression).join(" && ");
  return {
    called: false,
    excludedBy: "matchConditions",
    reason: `the request does not meet its matchConditions: ${all}`,
  };
}
