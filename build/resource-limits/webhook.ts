import { allow, type Container, deny, validating } from "hooklab";

// A webhook that gates its own Deployment cannot be repaired while it is down.
const OWN_NAMESPACE = process.env.POD_NAMESPACE ?? "resource-limits";

export default validating({
  name: "resources.academy.local",
  path: "/validate-workloads",
  resources: ["deployments.apps", "statefulsets.apps"],
  operations: ["CREATE", "UPDATE"],
  failurePolicy: "Fail",
  // Exempt by selector, not in the handler: these namespaces must work when the handler does not.
  namespaceSelector: {
    matchExpressions: [
      {
        key: "kubernetes.io/metadata.name",
        operator: "NotIn",
        values: ["kube-system", "cert-manager", OWN_NAMESPACE],
      },
    ],
  },
  handle({ object: workload }) {
    const pod = workload.spec?.template.spec;
    const offences = [...(pod?.initContainers ?? []), ...(pod?.containers ?? [])].flatMap((container) => {
      const missing = missingFields(container);
      return missing.length > 0 ? [`container "${container.name}" lacks ${missing.join(", ")}`] : [];
    });
    if (offences.length === 0) return allow();
    return deny(`${workload.kind} "${workload.metadata.name}": ${offences.join("; ")}`);
  },
});

function missingFields({ resources }: Container): string[] {
  return (["requests", "limits"] as const).flatMap((section) =>
    ["cpu", "memory"]
      .filter((name) => !resources?.[section]?.[name])
      .map((name) => `resources.${section}.${name}`),
  );
}
