import { mutating } from "hooklab";

export default mutating({
  name: "region.academy.local",
  resources: ["pods"],
  operations: ["CREATE"],
  reinvocationPolicy: "IfNeeded",
  handle({ object: pod }) {
    for (const container of pod.spec?.containers ?? []) {
      container.env ??= [];
      if (container.env.some(({ name }) => name === "REGION")) continue;
      container.env.push({ name: "REGION", value: "north" });
    }
  },
});
