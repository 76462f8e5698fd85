import { allow, deny, validating } from "hooklab";

export default validating({
  name: "memlimit.academy.local",
  path: "/validate-pods",
  resources: ["pods"],
  operations: ["CREATE", "UPDATE"],
  failurePolicy: "Fail",
  namespaceSelector: { matchLabels: { academy: "yes" } },
  handle({ object: pod }) {
    const containers = [...(pod.spec?.initContainers ?? []), ...(pod.spec?.containers ?? [])];
    const offences = containers
      .filter((container) => !container.resources?.limits?.memory)
      .map((container) => `container "${container.name}" has no memory limit`);
    return offences.length > 0 ? deny(offences.join("; ")) : allow();
  },
});
