import { allow, deny, validating } from "hooklab";

export default validating({
  name: "resources.academy.local",
  // TODO: StatefulSets too.
  resources: ["deployments.apps"],
  handle({ object }) {
    const pod = object.spec?.template.spec;
    // TODO: all four fields, of every container and init container.
    const first = pod?.containers[0];
    if (!first?.resources?.limits?.memory) return deny("resources are missing");
    return allow();
  },
});
