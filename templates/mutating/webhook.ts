import { mutating } from "hooklab";

export default mutating({
  name: "default-team.example.com",
  resources: ["pods"],
  operations: ["CREATE"],
  namespaceSelector: { matchLabels: { webhook: "enabled" } },
  handle({ object: pod }) {
    // Edit the object in place. hooklab works out the patch.
    pod.metadata.labels ??= {};
    pod.metadata.labels.team ??= "unassigned";
  },
});
