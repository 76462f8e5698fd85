import { allow, type Container, deny, validating } from "hooklab";

function missingFields({ resources }: Container): string[] {
  return (["requests", "limits"] as const).flatMap((kind) =>
    ["cpu", "memory"].filter((name) => !resources?.[kind]?.[name]).map((name) => `${kind}.${name}`),
  );
}

export default validating({
  name: "resources.academy.local",
  resources: ["deployments.apps", "statefulsets.apps"],
  handle({ object }) {
    const pod = object.spec?.template.spec;
    const faults: string[] = [];
    for (const container of [...(pod?.initContainers ?? []), ...(pod?.containers ?? [])]) {
      const missing = missingFields(container);
      if (missing.length > 0) faults.push(`container "${container.name}" lacks ${missing.join(", ")}`);
    }
    return faults.length > 0 ? deny(faults.join("; ")) : allow();
  },
});
