import { isDeepStrictEqual } from "node:util";
import type { V1RuleWithOperations } from "@kubernetes/client-node";
import { closest } from "fastest-levenshtein";
import { isAdmissionSpec, type Operation } from "../../authoring/hook-spec.js";
import type { ApiResource } from "../../cluster/discovery.js";
import { NAME_LABEL } from "../../policy/match.js";
import type { Webhook } from "../../registration/configurations.js";
import { requiring } from "../../registration/guard.js";
import { OWN_CONFIGURATION } from "../../registration/owner.js";
import { ruleCovers } from "../../registration/rules.js";
import { timeoutSecondsOf } from "../../runner/deadline.js";
import { PLUGIN_NAMES } from "../counters.js";
import { checkRules, checkSelector, type Labels } from "../matching.js";
import type { Place } from "../registered.js";
import type { Symptom } from "./finding.js";
import { kubectl, type Patient, patchCommand } from "./patients.js";
import { labelsMeeting } from "./samples.js";
import { type Survey, selectedNamespaces } from "./survey.js";

/** What the control plane and its add-ons write in kube-system. */
const VITAL_KINDS = [
  "Pod",
  "Deployment",
  "ReplicaSet",
  "DaemonSet",
  "ConfigMap",
  "Secret",
  "ServiceAccount",
  "Service",
  "Endpoints",
  "EndpointSlice",
  "Lease",
];

const USUAL_TIMEOUT_SECONDS: number = timeoutSecondsOf({});
// Controllers give a lease update half of their renew deadline of 10 s.
const LEASE_CLIENT_TIMEOUT_SECONDS = 5;

/** What is dangerous or useless in an admission webhook's configuration. `ownLabels` are those of its Pods. */
export function findRisks(patient: Patient, survey: Survey, ownLabels?: Labels): Symptom[] {
  if (!patient.admission) return [];
  const { webhook, kind } = patient.admission;
  const { place, catalog, counters } = survey;
  if (counters?.isPluginOff(kind)) {
    const plugin = PLUGIN_NAMES[kind];
    const evidence = `The apiserver's metrics show other admission plugins at work, but not ${plugin}, so it never calls this webhook.`;
    return [
      {
        cause: "admission-plugin-off",
        evidence,
        fix: `Take ${plugin} out of the apiserver's --disable-admission-plugins.`,
      },
    ];
  }
  const exempting = (namespace: string): Pick<Symptom, "fix" | "command"> => ({
    fix: `Exempt ${namespace} with a namespaceSelector.`,
    command: patchCommand(
      place,
      patient,
      "namespaceSelector",
      requiring(webhook.namespaceSelector, { key: NAME_LABEL, operator: "NotIn", values: [namespace] }),
    ),
  });
  const failsClosed = webhook.failurePolicy !== "Ignore";
  const vital = VITAL_KINDS.filter((name) => gates(webhook, survey, name, "kube-system"));
  const home = webhook.clientConfig.service?.namespace;
  const { timeoutSeconds } = patient;

  const risks: (Symptom | false | undefined)[] = [
    locksOut(patient, survey)
      ? {
          cause: "lockout-risk",
          evidence:
            "It has wildcard rules and failurePolicy Fail, and covers kube-system. While it is down, nothing can be written, its own repair included.",
          ...exempting("kube-system"),
        }
      : failsClosed &&
        vital.length > 0 && {
          cause: "kube-system-not-excluded",
          evidence: `It has failurePolicy Fail and covers kube-system. While it is down, no ${vital.join(", ")} can be written there.`,
          ...exempting("kube-system"),
        },
    failsClosed &&
      home !== undefined &&
      gates(webhook, survey, "Pod", home, ownLabels, ["CREATE"]) && {
        cause: "self-gating",
        evidence: `It has failurePolicy Fail and covers the creation of its own Pods in ${home}. Once they are all gone, none can start.`,
        ...exempting(home),
      },
    timeoutSeconds >= LEASE_CLIENT_TIMEOUT_SECONDS &&
      gates(webhook, survey, "Lease", "kube-system", {}, ["UPDATE"]) && {
        cause: "lease-timeout",
        evidence: `It may hold an update of a Lease in kube-system for ${timeoutSeconds} s, and controllers give up after ${LEASE_CLIENT_TIMEOUT_SECONDS} s. If it hangs they lose leader election, even under Ignore.`,
        ...exempting("kube-system"),
      },
    timeoutSeconds > USUAL_TIMEOUT_SECONDS && {
      cause: "long-timeout",
      evidence: `timeoutSeconds is ${timeoutSeconds}. If it hangs, each matching request waits that long, even under Ignore.`,
      fix: `Use ${USUAL_TIMEOUT_SECONDS} s at most.`,
      command: patchCommand(place, patient, "timeoutSeconds", 5),
    },
    ...(webhook.rules ?? []).flatMap((rule) => findUnknownResources(rule, catalog)),
    findNeverCalled(webhook, survey),
  ];
  return risks.flatMap((risk) => (risk ? [{ ...risk, isRisk: true }] : []));
}

/** Whether its failure stops every write, those that would mend it included. */
export function locksOut({ admission }: Patient, survey: Survey): boolean {
  if (!admission || admission.webhook.failurePolicy === "Ignore") return false;
  const { webhook } = admission;
  const rules = webhook.rules?.filter(({ resources = [] }) => resources.some((name) => name.startsWith("*")));
  return gates({ ...webhook, rules }, survey, "Pod", "kube-system");
}

/** Whether it is one of the lab's hooks on the lab's own cluster, selecting the namespaces that its code does. */
export function isAsTheLabWroteIt(
  { name, kind, configuration, admission }: Patient,
  { lab }: Place,
): boolean {
  if (!lab?.controlPlane || configuration !== OWN_CONFIGURATION) return false;
  const hook = lab.workspace.hooks
    .filter(isAdmissionSpec)
    .find((own) => own.name === name && own.kind === kind);
  return (
    hook !== undefined &&
    isDeepStrictEqual(hook.namespaceSelector ?? {}, admission?.webhook.namespaceSelector)
  );
}

/** Whether the webhook is sure to be asked about such an object. A match condition might keep it out. */
function gates(
  webhook: Webhook,
  { catalog, namespaces }: Survey,
  kind: string,
  namespace: string,
  labels: Labels = {},
  operations: Operation[] = ["CREATE", "UPDATE"],
): boolean {
  const resource = catalog.find((known) => known.kind === kind);
  const namespaceLabels = namespaces?.find(({ metadata }) => metadata?.name === namespace)?.metadata?.labels;
  return (
    resource !== undefined &&
    !webhook.matchConditions?.length &&
    operations.some((operation) => !checkRules(webhook, { operation, resource, subresource: "" }, catalog)) &&
    !checkSelector(webhook.namespaceSelector, namespaceLabels ?? { [NAME_LABEL]: namespace }) &&
    !checkSelector(webhook.objectSelector, labels)
  );
}

function findUnknownResources(rule: V1RuleWithOperations, catalog: readonly ApiResource[]): Symptom[] {
  const { apiGroups = [], apiVersions = [], resources = [] } = rule;
  return resources.flatMap((spelling) => {
    const [name = "", subresource = "*"] = spelling.split("/");
    const isServed = (known: ApiResource): boolean =>
      ruleCovers({ apiGroups, resources: [name] }, known) &&
      (apiVersions.includes("*") || apiVersions.includes(known.version)) &&
      (subresource === "*" || known.subresources.includes(subresource));
    if (catalog.some(isServed)) return [];
    const lower = name.toLowerCase();
    const nearest = closest(
      lower,
      catalog.map(({ resource }) => resource),
    );
    const meant =
      catalog.find(({ aliases }) => aliases.includes(lower)) ??
      catalog.find(({ resource }) => resource === nearest);
    const parts =
      subresource === "*" ? "" : `, with the subresources ${meant?.subresources.join(", ") || "(none)"}`;
    const advice = ` The nearest resource is "${meant?.resource}" in group "${meant?.group}", version ${meant?.version}${parts}.`;
    return {
      cause: "unknown-resource",
      evidence: `A rule names "${spelling}" in the groups ${JSON.stringify(apiGroups)} and versions ${JSON.stringify(apiVersions)}. The cluster serves no such resource, so that never matches.`,
      fix: `Correct the rule, or install the definition.${name === "*" ? "" : advice}`,
    };
  });
}

function findNeverCalled(webhook: Webhook, survey: Survey): Symptom | undefined {
  const { rules = [], namespaceSelector } = webhook;
  const { catalog, namespaces, place } = survey;
  const cause = "never-called";
  if (rules.length === 0)
    return { cause, evidence: "It has no rules.", fix: "Add a rule for the resources that it is meant for." };
  // A namespace selector does not hold back cluster-scoped objects.
  const coversCluster = catalog.some(
    (resource) =>
      !resource.namespaced && rules.some((rule) => rule.scope !== "Namespaced" && ruleCovers(rule, resource)),
  );
  if (!namespaces || coversCluster || selectedNamespaces(webhook, survey).length > 0) return undefined;
  const { [NAME_LABEL]: name, ...others } = labelsMeeting(namespaceSelector);
  const labels = Object.entries(others).map((pair) => pair.join("="));
  const words = name ? ["create", "namespace", name] : ["label", "namespace", place.namespace, ...labels];
  return {
    cause,
    evidence: `None of the ${namespaces.length} namespaces meets its namespaceSelector, ${JSON.stringify(namespaceSelector)}.`,
    fix: "Label the namespaces that it is meant for, or correct the selector.",
    command: name || labels.length > 0 ? kubectl(place, ...words) : undefined,
  };
}
