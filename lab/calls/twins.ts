import { type AdmissionSpec, isAdmissionSpec } from "../authoring/hook-spec.js";
import type { AdmissionRequest } from "../authoring/requests.js";
import { checkRules } from "../diagnosis/matching.js";
import { offlineResources } from "../registration/built-in-resources.js";
import { webhookOf } from "../registration/configurations.js";
import type { CallEvent } from "../session/events.js";
import { readSetup } from "../session/folders.js";
import { findNamesake, type RecordedHook, type ReplayTarget, type Served } from "./pairing.js";

/**
 * By kind, today's hook that answers for a recorded one of another name and path, as a Rego twin does.
 * There is one only where exactly one hook of that kind is left over on each side.
 */
export async function findTwins(
  calls: AsyncIterable<CallEvent> | Iterable<CallEvent>,
  served: readonly Served[],
): Promise<Map<string, Served>> {
  const recorded = new Map<string, RecordedHook>();
  for await (const { kind, hook, path } of calls)
    recorded.set(`${kind} ${hook} ${path}`, { kind, hook, path });
  const namesakes = [...recorded.values()].map((hook) => findNamesake(hook, served));
  const orphans = [...recorded.values()].filter((_, index) => !namesakes[index]);
  const twins = new Map<string, Served>();
  for (const { kind, hook: name } of orphans) {
    const [twin, ...rivals] = served.filter((one) => one.hook.kind === kind && !namesakes.includes(one));
    if (!twin || rivals.length > 0 || orphans.some((other) => other.kind === kind && other.hook !== name))
      continue;
    const { hook, target } = twin;
    twins.set(kind, isAdmissionSpec(hook) ? { ...twin, exclude: await byRulesOf(hook, target) } : twin);
  }
  return twins;
}

/** A policy folder is called for every resource, and its twin must not be judged on those that it never sees. */
async function byRulesOf(hook: AdmissionSpec, target: ReplayTarget): Promise<Served["exclude"]> {
  const webhook = webhookOf(
    hook,
    {},
    { resources: offlineResources(await readSetup([target])), complete: false },
  );
  return (call) => {
    const { request } = call.request as { request: AdmissionRequest };
    const namespaced = call.namespace !== undefined && call.resource !== "namespaces";
    const resource = {
      ...request.resource,
      kind: request.kind?.kind,
      namespaced,
      verbs: [],
      aliases: [],
      subresources: [],
    };
    const action = { operation: request.operation, resource, subresource: request.subResource ?? "" };
    return (
      checkRules(webhook, action, []) && `${hook.name} has no rule for ${call.operation} ${call.resource}`
    );
  };
}
