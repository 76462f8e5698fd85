import { randomBytes } from "node:crypto";
import { rememberSecrets, scrub } from "../calls/secrets.js";
import { applyObject, createObject, getObject, PROBE_MANAGER, type WriteOptions } from "../cluster/apply.js";
import type { ClusterClient, ClusterResponse } from "../cluster/client.js";
import type { ControlPlane } from "../cluster/control-plane.js";
import { API_AUDIENCE } from "../cluster/flags.js";
import type { KubeObject } from "../cluster/objects.js";
import type { Call } from "../server/backend.js";
import { type Dispatcher, fieldManagerOf, type TracedCall } from "../server/dispatcher.js";
import { isReviewKind, judge, type Verdict } from "./verdict.js";

export interface TrialOptions extends Pick<WriteOptions, "namespace" | "headers" | "signal"> {
  /** Keeps the calls out of the call log. */
  quiet?: boolean;
  /** Tries an object that exists as an update, as `kubectl apply` would. Otherwise it is always a create. */
  updateExisting?: boolean;
}

/** Where objects are tried. A `Lab` is one. */
export interface TrialPlace {
  cluster: ClusterClient;
  /** Set on the lab's own cluster. */
  controlPlane?: ControlPlane;
  /** Tells which of the lab's hooks were called. */
  dispatcher?: Dispatcher;
  /** For objects that name none. */
  namespace?: string;
}

/** One dry run through the apiserver. */
export interface Trial {
  operation: "CREATE" | "UPDATE";
  verdict: Verdict;
  /** The apiserver's own words, with secrets scrubbed. */
  message?: string;
  response: ClusterResponse;
  /** The lab's hooks that were called. Absent with no dispatcher to ask. */
  calls?: TracedCall[];
}

export async function tryObject(
  place: TrialPlace,
  object: KubeObject,
  { quiet = false, updateExisting = false, ...rest }: TrialOptions = {},
): Promise<Trial> {
  const { cluster, dispatcher } = place;
  const options = { ...rest, namespace: rest.namespace ?? place.namespace };
  rememberSecrets(object);
  const exists =
    updateExisting && Boolean(object.metadata?.name) && (await getObject(cluster, object, options)).ok;
  const fieldManager = `${quiet ? PROBE_MANAGER : "hooklab-try"}-${randomBytes(4).toString("hex")}`;
  const sent =
    place.controlPlane && object.kind === "TokenReview" ? pastTokenCache(object, fieldManager) : object;
  const send = (): Promise<ClusterResponse> =>
    (exists ? applyObject : createObject)(cluster, sent, {
      ...options,
      fieldManager,
      dryRun: !isReviewKind(object.kind),
    });
  const matches = (call: Call): boolean => fieldManagerOf(call) === fieldManager || isAbout(call, object);
  const { result: response, calls } = dispatcher
    ? await dispatcher.trace({ matches, quiet }, send)
    : { result: await send(), calls: undefined };
  const { verdict, message } = judge(response, calls);
  return {
    operation: exists ? "UPDATE" : "CREATE",
    verdict,
    message: message && scrub(message),
    response,
    calls,
  };
}

/** Accepted tokens are cached for 10 s by token and audiences, so one more audience makes the apiserver ask again. */
export function pastTokenCache(review: KubeObject, unique: string): KubeObject {
  const spec = review.spec as { audiences?: string[] } | undefined;
  return { ...review, spec: { ...spec, audiences: [...(spec?.audiences ?? [API_AUDIENCE]), unique] } };
}

/** Only admission reviews carry the request's options. The others are known by their subject. */
export function isAbout({ hook, review }: Call, object: KubeObject): boolean {
  const asked = review.spec as { token?: string; user?: string } | undefined;
  const sent = object.spec as typeof asked;
  switch (hook.kind) {
    case "authenticating":
      return object.kind === "TokenReview" && asked?.token === sent?.token;
    case "authorizing":
      return object.kind.endsWith("SubjectAccessReview") && asked?.user === sent?.user;
    case "converting":
      return ((review.request?.objects ?? []) as KubeObject[]).some(
        ({ kind, metadata }) => kind === object.kind && metadata?.name === object.metadata?.name,
      );
    default:
      return false;
  }
}
