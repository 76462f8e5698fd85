import type { V1LabelSelector, V1LabelSelectorRequirement } from "@kubernetes/client-node";
import type { ClusterClient } from "../cluster/client.js";
import type { Webhook } from "./configurations.js";
import { type Catalog, ruleCovers } from "./rules.js";

export const OPT_IN_LABEL = "hooklab/opt-in";

/** How hooks are fenced in on a cluster that other people use. */
export interface Guard {
  /** When set, only this user's requests reach the hooks. */
  username?: string;
}

const OPTED_IN: V1LabelSelectorRequirement = { key: OPT_IN_LABEL, operator: "In", values: ["true"] };
const NOT_SYSTEM: V1LabelSelectorRequirement = {
  key: "kubernetes.io/metadata.name",
  operator: "NotIn",
  values: ["kube-system", "kube-public", "kube-node-lease"],
};

export async function guardFor(cluster: ClusterClient, onlyMe: boolean): Promise<Guard> {
  if (!onlyMe) return {};
  const review = await cluster.expect<{ status: { userInfo: { username: string } } }>(
    "POST",
    "/apis/authentication.k8s.io/v1/selfsubjectreviews",
    { body: { apiVersion: "authentication.k8s.io/v1", kind: "SelfSubjectReview" } },
  );
  return { username: review.status.userInfo.username };
}

/**
 * Narrows a webhook to what has opted in. A namespace selector lets every cluster-scoped object
 * through, so those get a webhook of their own, which asks for the label on the object.
 */
export function applyGuard(webhook: Webhook, { username }: Guard, { resources }: Catalog): Webhook[] {
  const rulesFor = (scope: "Namespaced" | "Cluster"): NonNullable<Webhook["rules"]> =>
    (webhook.rules ?? [])
      .filter((rule) => [undefined, "*", scope].includes(rule.scope))
      .filter((rule) => {
        const covered = resources.filter((resource) => ruleCovers(rule, resource));
        return covered.length === 0 || covered.some(({ namespaced }) => namespaced !== (scope === "Cluster"));
      })
      .map((rule) => ({ ...rule, scope }));
  // A JSON string is also a CEL string.
  const onlyMe = {
    name: "hooklab-only-me",
    expression: `request.userInfo.username == ${JSON.stringify(username)}`,
  };
  const fenced: Webhook = {
    ...webhook,
    namespaceSelector: requiring(webhook.namespaceSelector, OPTED_IN, NOT_SYSTEM),
    matchConditions:
      username === undefined ? webhook.matchConditions : [onlyMe, ...(webhook.matchConditions ?? [])],
  };
  const namespaced = { ...fenced, rules: rulesFor("Namespaced") };
  const clusterScoped = {
    ...fenced,
    name: namespaced.rules.length > 0 ? `cluster-scoped.${webhook.name}` : webhook.name,
    rules: rulesFor("Cluster"),
    objectSelector: requiring(webhook.objectSelector, OPTED_IN),
  };
  return [namespaced, clusterScoped].filter(({ rules }) => rules.length > 0);
}

/** Adds requirements to a selector, keeping its own. */
export function requiring(
  selector: V1LabelSelector | undefined,
  ...requirements: V1LabelSelectorRequirement[]
): V1LabelSelector {
  return { ...selector, matchExpressions: [...(selector?.matchExpressions ?? []), ...requirements] };
}
