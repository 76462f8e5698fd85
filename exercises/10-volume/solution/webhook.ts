import { mutating } from "hooklab";

export default mutating({
  name: "hello.academy.local",
  resources: ["pods"],
  operations: ["CREATE"],
  objectSelector: { matchLabels: { hello: "true" } },
  handle({ object: { metadata, spec } }) {
    if (!spec) return;
    spec.volumes ??= [];
    spec.volumes.push({ name: "hello", configMap: { name: "hello" } });
    for (const container of spec.containers) {
      container.volumeMounts ??= [];
      container.volumeMounts.push({ name: "hello", mountPath: "/etc/config" });
    }
    metadata.labels = { ...metadata.labels, "hello-added": "OK" };
  },
});
