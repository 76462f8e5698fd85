import { randomUUID } from "node:crypto";
import type { V1CustomResourceDefinition } from "@kubernetes/client-node";
import type { Operation } from "../../authoring/hook-spec.js";
import type { Review } from "../../authoring/replies.js";
import { PROBE_MANAGER } from "../../cluster/apply.js";
import type { KubeObject } from "../../cluster/objects.js";
import type { Webhook } from "../../registration/configurations.js";
import { ruleCovers } from "../../registration/rules.js";
import {
  admissionReview,
  conversionReview,
  subjectAccessReview,
  tokenReview,
} from "../../testing/reviews.js";
import { type Action, checkRules, spell } from "../matching.js";
import { listOne, storageVersionOf } from "../registered.js";
import type { Patient } from "./patients.js";
import { labelsMeeting, type Sample, SUBRESOURCE_SAMPLES, sampleOf, sampleRank } from "./samples.js";
import { type Survey, selectedNamespaces } from "./survey.js";

/** A review to send straight to a webhook. */
export interface Question {
  /** In words, such as "a dry-run CREATE of pods". */
  about: string;
  review: Review;
  /** Whether the apiserver could send it, so that a handler which fails on it is at fault. */
  isFair: boolean;
  /** Whether it holds an object that the cluster has stored, and serves in the version asked for. */
  isStored?: boolean;
}

/** A request that a webhook's rules and selectors match. */
export type Case = Action & Sample & { namespace?: string };

/** At least one review for the webhook. Each bears the mark that keeps it out of the lab's call log. */
export async function questionsFor(patient: Patient, survey: Survey): Promise<Question[]> {
  const { admission, definition, version } = patient;
  if (admission) {
    const cases = casesFor(admission.webhook, survey);
    return (cases.length > 0 ? cases : [strayCase(survey)]).map((one) => admissionQuestion(patient, one));
  }
  if (definition) return conversionQuestions(definition, version, survey);
  const metadata = { uid: probeUid() };
  if (patient.kind === "authenticating")
    return [
      {
        about: "a made-up token",
        review: { ...tokenReview(randomUUID(), { version }), ...{ metadata } },
        isFair: true,
      },
    ];
  const resourceAttributes = { verb: "get", version: "v1", resource: "pods", namespace: "default" };
  const review = subjectAccessReview({
    version,
    user: PROBE_MANAGER,
    groups: ["system:authenticated"],
    resourceAttributes,
  });
  return [{ about: "a made-up user's request", review: { ...review, ...{ metadata } }, isFair: true }];
}

/** One case for each operation that the webhook takes, on the resource whose sample is best. */
export function casesFor(webhook: Webhook, survey: Survey): Case[] {
  const { catalog, definitions, place } = survey;
  const ranked = catalog
    .filter((resource) => webhook.rules?.some((rule) => ruleCovers(rule, resource)))
    .sort((a, b) => sampleRank(a) - sampleRank(b));
  const exact = { ...webhook, matchPolicy: "Exact" };
  return (["CREATE", "UPDATE", "DELETE", "CONNECT"] as const).flatMap((operation) => {
    const action = subresourcesFor(operation)
      .flatMap((subresource) => ranked.map((resource) => ({ operation, resource, subresource })))
      .filter(({ resource, subresource }) => !subresource || resource.subresources.includes(subresource))
      .find((candidate) => !checkRules(exact, candidate, []));
    if (!action) return [];
    const { resource, subresource } = action;
    const namespace = resource.namespaced
      ? (selectedNamespaces(webhook, survey)[0] ?? place.namespace)
      : undefined;
    const labels = {
      ...labelsMeeting(webhook.objectSelector),
      ...(resource.kind === "Namespace" && labelsMeeting(webhook.namespaceSelector)),
    };
    const sample = sampleOf(resource, definitions, { namespace, labels });
    const own = SUBRESOURCE_SAMPLES[subresource]?.object;
    if (!own) return [{ ...action, namespace, ...sample }];
    const object = operation === "CONNECT" ? own : { ...own, metadata: sample.object.metadata };
    return [{ ...action, namespace, object, isValid: true, mayDryRun: false }];
  });
}

function subresourcesFor(operation: Operation): string[] {
  return [
    ...(operation === "CONNECT" ? [] : [""]),
    // These carry the object itself.
    ...(operation === "UPDATE" ? ["status", "ephemeralcontainers", "resize"] : []),
    ...Object.keys(SUBRESOURCE_SAMPLES).filter((name) => SUBRESOURCE_SAMPLES[name]?.operation === operation),
  ];
}

/** For rules that match nothing we can make up: it still shows whether the server speaks the protocol. */
function strayCase({ catalog, place: { namespace } }: Survey): Case {
  const resource = catalog.find(({ kind }) => kind === "Pod") as Case["resource"];
  const { object } = sampleOf(resource, [], { namespace });
  return {
    operation: "CREATE",
    resource,
    subresource: "",
    namespace,
    object,
    isValid: false,
    mayDryRun: false,
  };
}

function admissionQuestion({ version, admission }: Patient, one: Case): Question {
  const { operation, resource, subresource, object, isValid } = one;
  const options = `${operation.charAt(0)}${operation.slice(1).toLowerCase()}Options`;
  const review = admissionReview({
    ...{ version, operation, uid: probeUid(), dryRun: true, name: PROBE_MANAGER, namespace: one.namespace },
    object: operation === "DELETE" ? null : object,
    oldObject: operation === "UPDATE" || operation === "DELETE" ? object : null,
    resource: { group: resource.group, version: resource.version, resource: resource.resource },
    subResource: subresource || undefined,
    userInfo: { username: PROBE_MANAGER, groups: ["system:authenticated"] },
    options:
      operation === "CONNECT" ? undefined : { apiVersion: "meta.k8s.io/v1", kind: options, dryRun: ["All"] },
  });
  // A condition on the object may promise the handler something that the sample lacks.
  const isPromisedMore = admission?.webhook.matchConditions?.some(({ expression }) =>
    /object|operation/i.test(expression),
  );
  return { about: `a dry-run ${operation} of ${spell(one)}`, review, isFair: isValid && !isPromisedMore };
}

async function conversionQuestions(
  definition: V1CustomResourceDefinition,
  version: Patient["version"],
  { place, definitions }: Survey,
): Promise<Question[]> {
  const { group, names, scope, versions } = definition.spec;
  const from = storageVersionOf(definition);
  const others = versions.filter(({ name }) => name !== from);
  const served = others.find(({ served }) => served);
  const to = (served ?? others[0])?.name ?? from;
  const ask = (about: string, objects: KubeObject[], isFair: boolean): Question => {
    const review = conversionReview(objects, `${group}/${to}`, { version });
    return { about, isFair, review: { ...review, request: { ...review.request, uid: probeUid() } } };
  };
  const listed = await listOne(place.cluster, definition, from);
  const stored = listed.ok ? listed.body.items : [];
  if (stored.length > 0)
    return [
      { ...ask(`a stored ${names.kind} to convert to ${to}`, stored, true), isStored: Boolean(served) },
    ];
  const namespace = scope === "Namespaced" ? place.namespace : undefined;
  const resource = { group, version: from, kind: names.kind, resource: names.plural };
  const { object, isValid } = sampleOf(resource, definitions, { namespace });
  return isValid
    ? [ask(`a made-up ${names.kind} to convert to ${to}`, [object], true)]
    : [ask("a conversion of no objects", [], true)];
}

function probeUid(): string {
  return `${PROBE_MANAGER}-${randomUUID()}`;
}
