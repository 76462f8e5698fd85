import { mutating } from "hooklab";

export default mutating({
  name: "hello.academy.local",
  resources: ["pods"],
  operations: ["CREATE"],
  // TODO: only Pods with the label hello=true.
  handle({ object: { metadata, spec } }) {
    if (!spec) return;
    // TODO: the volume, and its mount in each container.
    metadata.labels = { ...metadata.labels, "hello-added": "OK" };
  },
});
