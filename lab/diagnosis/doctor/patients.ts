import type { V1CustomResourceDefinition } from "@kubernetes/client-node";
import type { HookKind } from "../../authoring/hook-spec.js";
import { reviewVersionOf, secondsWaitedFor } from "../../faults/forecast.js";
import type { ClientConfig } from "../../registration/configurations.js";
import { DEFINITIONS_PATH } from "../../registration/conversion.js";
import { clientConfigOf, ofKind } from "../../registration/target.js";
import { timeoutSecondsOf } from "../../runner/deadline.js";
import { shellWord } from "../../system/shell.js";
import { type AdmissionHook, listAdmissionHooks, type Place } from "../registered.js";

/** A webhook of any kind, as the apiserver knows it. */
export interface Patient {
  name: string;
  kind: HookKind;
  configuration?: string;
  clientConfig: ClientConfig;
  timeoutSeconds: number;
  /** Of the review that the apiserver sends. */
  version: "v1" | "v1beta1";
  admission?: AdmissionHook;
  definition?: V1CustomResourceDefinition;
}

export interface Ward {
  patients: Patient[];
  definitions: V1CustomResourceDefinition[];
  notes: string[];
}

export async function findPatients({ cluster, lab }: Place): Promise<Ward> {
  const [hooks, listed] = await Promise.all([
    listAdmissionHooks(cluster),
    cluster.request<{ items: V1CustomResourceDefinition[] }>("GET", DEFINITIONS_PATH),
  ]);
  const definitions = listed.ok ? listed.body.items : [];
  const admitting = hooks.map((admission): Patient => {
    const { name, clientConfig, admissionReviewVersions } = admission.webhook;
    const { kind, configuration } = admission;
    return {
      name,
      kind,
      configuration,
      clientConfig,
      timeoutSeconds: timeoutSecondsOf(admission.webhook),
      admission,
      version: reviewVersionOf(admissionReviewVersions),
    };
  });
  const converting = definitions.flatMap((definition): Patient[] => {
    const { clientConfig, conversionReviewVersions } = definition.spec.conversion?.webhook ?? {};
    const configuration = definition.metadata?.name ?? "";
    const own = lab?.workspace.hooks.find((hook) => hook.kind === "converting" && hook.crd === configuration);
    const version = reviewVersionOf(conversionReviewVersions);
    const about = {
      name: own?.name ?? configuration,
      kind: "converting",
      configuration,
      definition,
    } as const;
    return clientConfig ? [{ ...about, clientConfig, version, timeoutSeconds: secondsWaitedFor(about) }] : [];
  });
  // These are in the apiserver's files, not in its API.
  const fromFiles = ofKind(lab?.registrar.targets ?? [], "authenticating", "authorizing").map(
    (target): Patient => {
      const { hook } = target;
      const { name, kind, version = "v1" } = hook;
      const timeoutSeconds = secondsWaitedFor(hook);
      return { name, kind, version, timeoutSeconds, clientConfig: clientConfigOf(target) };
    },
  );
  const notes = [
    ...(listed.ok ? [] : [`Conversion webhooks were not examined: ${listed.message}`]),
    ...(lab?.controlPlane
      ? []
      : [
          "Authentication and authorization webhooks are set in the apiserver's files, which cannot be read from here.",
        ]),
  ];
  return { patients: [...fromFiles, ...admitting, ...converting], definitions, notes };
}

export function addressOf({ clientConfig: { url = "", service } }: Patient): string {
  return service
    ? `https://${service.name}.${service.namespace}.svc:${service.port ?? 443}${service.path ?? ""}`
    : url;
}

/** A kubectl command line for the cluster under examination. */
export function kubectl({ context }: Place, ...words: string[]): string {
  const program = context === undefined ? ["hooklab", "kubectl"] : ["kubectl", "--context", context];
  return [...program, ...words].map(shellWord).join(" ");
}

/** The command that sets one field of a webhook, such as `clientConfig/caBundle`. */
export function patchCommand(
  place: Place,
  patient: Patient,
  field: string,
  value: unknown,
): string | undefined {
  const { admission, definition, configuration = "" } = patient;
  if (!admission && !definition) return undefined;
  const [type, parent] = admission
    ? [`${admission.kind}webhookconfiguration`, `/webhooks/${admission.index}`]
    : ["crd", "/spec/conversion/webhook"];
  const patch = JSON.stringify([{ op: "add", path: `${parent}/${field}`, value }]);
  return kubectl(place, "patch", type, configuration, "--type=json", "-p", patch);
}
