import { allow, deny, validating } from "hooklab";

export default validating({
  name: "ownership.academy.local",
  resources: ["configmaps"],
  // TODO: deletions too.
  operations: ["UPDATE"],
  namespaceSelector: { matchLabels: { academy: "yes" } },
  handle(request) {
    // TODO: compare with what is stored now.
    const owner = request.object.metadata.labels?.owner;
    return owner === undefined ? deny("the label owner cannot change") : allow();
  },
});
