import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { caBundleOf } from "../../../pki/credentials.js";
import { admissionReply, type Review } from "../../authoring/replies.js";
import { allow, deny } from "../../authoring/verdicts.js";
import type { KubeObject } from "../../cluster/objects.js";
import { EVERYTHING } from "../../faults/effects/lockout.js";
import {
  ADMISSION_KINDS,
  type AdmissionKind,
  configurationOf,
  configurationsPath,
  type Webhook,
} from "../../registration/configurations.js";
import { PROBE_LABEL, settle } from "../../registration/settle.js";
import type { Lab } from "../../session/lab.js";
import { Teardown } from "../../system/teardown.js";
import type { CounterFeed } from "../counters.js";
import type { Labels } from "../matching.js";
import type { AdmissionHook } from "../registered.js";
import type { Sighting } from "./decide.js";
import type { Observer } from "./observer.js";
import { bearsMark, markCondition, sendDryRun } from "./request.js";

/**
 * Has the lab's own apiserver show its decisions, through passing webhooks that only record being called.
 * Each hook gets a twin with its rules, selectors and conditions, and each condition gets two: for
 * itself and for its negation. Validating twins run beside the real hooks. Mutators change what the
 * next one sees, so a second dry run goes through a copy of their chain with the twins in between.
 */
export async function openWitnesses(
  lab: Lab,
  hooks: readonly AdmissionHook[],
  kinds: readonly AdmissionKind[],
  feed: CounterFeed,
): Promise<Observer> {
  const { cluster } = lab;
  const real = randomInt(1e6, 1e9);
  const marks = { validating: real, mutating: real + 1 };
  const seen = new Map<string, Labels | undefined>();
  const teardown = new Teardown();

  const server = createServer(lab.certificate, (incoming, outgoing) => {
    const name = incoming.url?.slice(1).split("?")[0] ?? "";
    json(incoming)
      .then((body) => {
        const review = body as Review;
        const object = review.request?.object as KubeObject | null;
        const isOurs = Object.values(marks).some((mark) => bearsMark(review.request?.options, mark));
        if (isOurs) seen.set(name, object ? (object.metadata?.labels ?? {}) : undefined);
        outgoing.end(JSON.stringify(admissionReply(review, name === "end" ? deny("end") : allow())));
      })
      .catch(() => outgoing.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  teardown.add(() => server.close().closeAllConnections());
  const base = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const caBundle = caBundleOf(lab.authority);

  try {
    const watched = ADMISSION_KINDS.filter((kind) => kinds.includes(kind));
    for (const kind of watched) {
      // Configurations are consulted in the order of their names.
      const metadata = { name: `0--hooklab-why-${real}`, labels: { [PROBE_LABEL]: "why" } };
      const witness = (name: string, like: Partial<Webhook>): Webhook => ({
        ...like,
        name: `${name}.hooklab.local`,
        clientConfig: { url: `${base}/${name}`, caBundle },
        admissionReviewVersions: ["v1"],
        sideEffects: "None",
        failurePolicy: "Ignore",
      });
      const webhooks = chainOf(kind, hooks, witness).map((webhook) => gated(webhook, marks[kind]));
      await cluster.expect("POST", configurationsPath(kind), {
        body: configurationOf(kind, metadata, webhooks),
      });
      teardown.add(() => cluster.request("DELETE", configurationsPath(kind, metadata.name)));
    }
    await Promise.all(watched.map((kind) => settle(cluster, [kind])));
  } catch (error) {
    await teardown.run();
    throw error;
  }

  return {
    marks,
    close: () => teardown.run(),
    async observe(request) {
      seen.clear();
      const [response] = await Promise.all([
        sendDryRun(cluster, request, real),
        kinds.includes("mutating") && sendDryRun(cluster, request, marks.mutating),
      ]);
      // Reading the counters takes longer than a dry run, so it is done only where a failure could hide.
      const mayHide = hooks.some(
        ({ webhook }, index) => webhook.failurePolicy === "Ignore" && seen.has(`twin-${index}`),
      );
      const change = mayHide ? await feed() : undefined;
      const sightings = hooks.map((hook, index) => ({
        ...sightingOf(hook, index, seen),
        failedOpen: change && change.of(hook, "failedOpen") > 0,
      }));
      return { response, sightings };
    },
  };
}

function chainOf(
  kind: AdmissionKind,
  hooks: readonly AdmissionHook[],
  witness: (name: string, like: Partial<Webhook>) => Webhook,
): Webhook[] {
  const chain = hooks.flatMap(({ kind: own, webhook }, index) => {
    if (own !== kind) return [];
    const { rules, matchPolicy, matchConditions = [] } = webhook;
    const when = (name: string, expression: string): Webhook =>
      witness(name, { rules, matchPolicy, matchConditions: [{ name: "asked", expression }] });
    const twins = [
      witness(`twin-${index}`, { ...webhook, reinvocationPolicy: undefined }),
      ...matchConditions.flatMap(({ expression }, position) => [
        when(`true-${index}-${position}`, expression),
        when(`false-${index}-${position}`, `!${grouped(expression)}`),
      ]),
    ];
    if (kind === "validating") return twins;
    const copy = { ...webhook, name: `copy-${index}.hooklab.local` };
    return [witness(`turn-${index}`, { rules: EVERYTHING }), ...twins, copy];
  });
  // The denial at the end keeps the real mutators from working on their copies' output.
  return [...chain, witness(kind === "mutating" ? "end" : "validation", { rules: EVERYTHING })];
}

/** Narrows a webhook to our dry run. The mark joins the first condition, as there may be no room for another. */
function gated(webhook: Webhook, mark: number): Webhook {
  const [{ name, expression } = { name: "mark", expression: "true" }, ...rest] =
    webhook.matchConditions ?? [];
  const first = { name, expression: `${markCondition(mark)} && ${grouped(expression)}` };
  return { ...webhook, matchConditions: [first, ...rest] };
}

/** The line break ends a comment. */
function grouped(expression: string): string {
  return `(${expression}\n)`;
}

function sightingOf(
  { kind, webhook }: AdmissionHook,
  index: number,
  seen: Map<string, Labels | undefined>,
): Sighting {
  const turn = kind === "mutating" ? `turn-${index}` : "validation";
  if (!seen.has(turn)) return { reached: false, called: false };
  return {
    reached: true,
    called: seen.has(`twin-${index}`),
    labels: seen.get(turn),
    conditions: webhook.matchConditions?.map(
      (_, position) =>
        (["true", "false"] as const).find((value) => seen.has(`${value}-${index}-${position}`)) ?? "error",
    ),
  };
}
