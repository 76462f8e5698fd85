import { isDeepStrictEqual } from "node:util";
import { type AdmissionSpec, type HookSpec, isAdmissionSpec } from "../authoring/hook-spec.js";
import {
  ADMISSION_KINDS,
  type AdmissionKind,
  configurationsPath,
  type Webhook,
  type WebhookConfiguration,
} from "../registration/configurations.js";
import { OWN_CONFIGURATION } from "../registration/owner.js";
import { settle } from "../registration/settle.js";
import type { Target } from "../registration/target.js";
import type { Lab } from "../session/lab.js";
import type { EffectContext, Undo } from "./effect.js";

// People try `Ignore` by editing the lab's configuration with kubectl. The registrar writes whole
// configurations from the code, so everything here takes care to keep such edits.

export type Overrides = Pick<AdmissionSpec, "failurePolicy" | "timeoutSeconds">;

type Stored = Partial<Record<AdmissionKind, WebhookConfiguration>>;

/** The lab's hooks, with the options that the cluster has for them now. */
export async function registeredHooks(lab: Lab): Promise<HookSpec[]> {
  const stored = await readStored(lab);
  return lab.workspace.hooks.map((hook) => {
    const webhook = isAdmissionSpec(hook) && webhookIn(stored, hook.kind, hook.name);
    if (!webhook) return hook;
    const { failurePolicy, timeoutSeconds, admissionReviewVersions } = webhook;
    return { ...hook, failurePolicy, timeoutSeconds, admissionReviewVersions } as AdmissionSpec;
  });
}

/** Changes how the apiserver reaches the hooks that a fault covers. */
export async function reregister(
  { lab, covers }: EffectContext,
  change: (target: Target) => Partial<Target>,
): Promise<Undo> {
  const merge = (before: Webhook, { clientConfig }: Webhook): Webhook => ({ ...before, clientConfig });
  const adjust = (target: Target): Target =>
    covers(target.hook) ? { ...target, ...change(target) } : target;
  const undo = await keepingEdits(lab, () => lab.registrar.adjust(adjust), merge);
  return () => keepingEdits(lab, undo, merge);
}

/** Registers the admission hooks with these options in place of their own. */
export async function override(lab: Lab, overrides: Overrides): Promise<Undo> {
  const given = Object.fromEntries(Object.entries(overrides).filter(([, value]) => value !== undefined));
  const fields = Object.keys(given) as (keyof Overrides)[];
  if (fields.length === 0) return async () => undefined;
  const [original, { hooks }] = [await readStored(lab), lab.workspace];
  const adjust = (target: Target): Target =>
    isAdmissionSpec(target.hook) ? { ...target, hook: { ...target.hook, ...given } } : target;
  const undo = await keepingEdits(
    lab,
    () => lab.registrar.adjust(adjust),
    (before) => ({ ...before, ...given }),
  );
  const restore = (before: Webhook, after: Webhook, kind: AdmissionKind): Webhook => {
    // A save that changed the hooks meanwhile is newer than any edit.
    const source =
      (isDeepStrictEqual(hooks, lab.workspace.hooks) && webhookIn(original, kind, before.name)) || after;
    return { ...before, ...Object.fromEntries(fields.map((field) => [field, source[field]])) };
  };
  // A lab that is ending must not register anything anew.
  return async () => lab.signal.aborted || keepingEdits(lab, undo, restore);
}

/** Runs a change of the registrar's, and then stores each webhook as `merge` wants it. */
async function keepingEdits<T>(
  lab: Lab,
  change: () => Promise<T>,
  merge: (before: Webhook, after: Webhook, kind: AdmissionKind) => Webhook,
): Promise<T> {
  const { cluster, workspace } = lab;
  const { hooks } = workspace;
  const before = await readStored(lab);
  const result = await change();
  const after = await readStored(lab);
  for (const kind of isDeepStrictEqual(hooks, workspace.hooks) ? ADMISSION_KINDS : []) {
    const configuration = after[kind];
    const webhooks = configuration?.webhooks?.map((now) =>
      merge(webhookIn(before, kind, now.name) ?? now, now, kind),
    );
    if (isDeepStrictEqual(webhooks, configuration?.webhooks)) continue;
    // If it is refused, someone has written a newer one, which then stands.
    await cluster.request("PUT", configurationsPath(kind, OWN_CONFIGURATION), {
      body: { ...configuration, webhooks },
    });
    await settle(cluster, [kind]);
  }
  return result;
}

/** Nothing for a cluster that is not the lab's own, where the configurations are not there to be edited. */
async function readStored({ cluster, controlPlane, workspace }: Lab): Promise<Stored> {
  const kinds = ADMISSION_KINDS.filter(
    (kind) => controlPlane && workspace.hooks.some((hook) => hook.kind === kind),
  );
  const read = async (kind: AdmissionKind): Promise<[AdmissionKind, WebhookConfiguration | undefined]> => {
    const { ok, body } = await cluster.request<WebhookConfiguration>(
      "GET",
      configurationsPath(kind, OWN_CONFIGURATION),
    );
    return [kind, ok ? body : undefined];
  };
  return Object.fromEntries(await Promise.all(kinds.map(read)));
}

function webhookIn(stored: Stored, kind: AdmissionKind, name: string): Webhook | undefined {
  return stored[kind]?.webhooks?.find((webhook) => webhook.name === name);
}
