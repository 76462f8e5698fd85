import type { AdmissionSpec } from "../../authoring/hook-spec.js";
import type { Group } from "../engine/driver.js";

/** The webhook that stands for a policy folder. Like Gatekeeper's, it is asked on CREATE and UPDATE. */
export function hookFor(groups: readonly Group[]): AdmissionSpec {
  const kinds = groups.flatMap(({ match }) =>
    match.kinds?.length ? match.kinds.flatMap((entry) => (entry.kinds?.length ? entry.kinds : ["*"])) : ["*"],
  );
  const named = JSON.stringify([...new Set(kinds)].sort());
  // Rules name resources and constraints name kinds, whose CRDs may not exist yet. A condition needs no lookup.
  const kindCondition = kinds.includes("*")
    ? []
    : [{ name: "policy-kinds", expression: `request.kind.kind in ${named}` }];
  return {
    kind: "validating",
    name: "policy.hooklab.local",
    path: "/policy",
    failurePolicy: "Fail",
    rules: [
      {
        apiGroups: ["*"],
        apiVersions: ["*"],
        operations: ["CREATE", "UPDATE"],
        resources: [
          "*",
          "pods/ephemeralcontainers",
          "pods/resize",
          ...(kinds.includes("Scale") ? ["*/scale"] : []),
        ],
      },
    ],
    matchConditions: [
      // A policy for every kind would otherwise stop the apiserver from keeping its own leases and endpoints.
      { name: "not-the-apiserver", expression: 'request.userInfo.username != "system:apiserver"' },
      ...kindCondition,
    ],
  };
}
