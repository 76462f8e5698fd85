import { type Allow, allow, type Deny, deny } from "../../authoring/verdicts.js";
import { needsNamespaceObject } from "../engine/driver.js";
import type { Engine } from "../engine/engine.js";
import { groupOf, isNamespace, matchesKind } from "../match.js";
import type { Enforcement } from "../model.js";
import { type Review, reviewOfRequest } from "../review.js";
import { withPolicy } from "../wording.js";
import type { Surroundings } from "./surroundings.js";

/** Gatekeeper's answer to an AdmissionRequest. */
export async function decideRequest(
  engine: Engine,
  request: Partial<Review>,
  surroundings: Surroundings,
  signal: AbortSignal,
): Promise<Allow | Deny> {
  const review = reviewOfRequest(request);
  const { object } = review;
  // The apiserver names a Namespace as its own namespace. Gatekeeper, check and audit give it none.
  if (isNamespace(object)) review.namespace = undefined;
  const groups = engine.groups.filter(({ match }) =>
    matchesKind(match, groupOf(object.apiVersion), object.kind),
  );
  const kinds = groups.flatMap(({ inventoryKinds }) => inventoryKinds);
  const namespace = groups.some(needsNamespaceObject) && !isNamespace(object) && object.metadata?.namespace;
  const [inventory, namespaceObject] = await Promise.all([
    kinds.length > 0 ? surroundings.inventory(kinds) : undefined,
    namespace ? surroundings.namespace(namespace) : undefined,
  ]);
  const findings = await engine.decide({ review, namespaceObject }, { inventory, signal });

  const messages = (level: Enforcement): string[] =>
    findings.filter(({ enforcement }) => enforcement === level).map(withPolicy);
  const dryRuns = messages("dryrun").join("\n");
  // A dry-run violation must not reach the client, but this way the call log shows it.
  const remarks = { warnings: messages("warn"), auditAnnotations: dryRuns ? { dryrun: dryRuns } : undefined };
  return messages("deny").length > 0 ? deny(messages("deny").join("\n"), remarks) : allow(remarks);
}
