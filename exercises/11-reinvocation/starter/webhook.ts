import { mutating } from "hooklab";

export default mutating({
  name: "region.academy.local",
  resources: ["pods"],
  operations: ["CREATE"],
  // TODO: ask to be called again when a later webhook changes the Pod.
  handle({ object: pod }) {
    for (const container of pod.spec?.containers ?? []) {
      container.env ??= [];
      // TODO: exactly once.
      container.env.push({ name: "REGION", value: "north" });
    }
  },
});
