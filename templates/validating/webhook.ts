import { allow, deny, validating } from "hooklab";

export default validating({
  name: "pinned-images.example.com",
  resources: ["pods"],
  namespaceSelector: { matchLabels: { webhook: "enabled" } },
  handle({ object: pod }) {
    const containers = [...(pod.spec?.initContainers ?? []), ...(pod.spec?.containers ?? [])];
    const floating = containers.find(({ image = "" }) => !/:[^/]+$/.test(image) || image.endsWith(":latest"));
    // Change this message and save: the lab shows the new decision at once.
    return floating ? deny(`container "${floating.name}" needs an image with a fixed tag`) : allow();
  },
});
