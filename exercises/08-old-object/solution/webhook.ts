import { allow, deny, validating } from "hooklab";

export default validating({
  name: "ownership.academy.local",
  resources: ["configmaps"],
  operations: ["UPDATE", "DELETE"],
  namespaceSelector: { matchLabels: { academy: "yes" } },
  handle(request) {
    const before = request.oldObject.metadata.labels ?? {};
    if (request.operation === "DELETE") {
      return before.protected === "true" ? deny("remove the label protected first") : allow();
    }
    const after = request.object.metadata.labels ?? {};
    if (before.owner !== undefined && after.owner !== before.owner) {
      return deny(`the label owner must stay "${before.owner}"`);
    }
    return allow();
  },
});
