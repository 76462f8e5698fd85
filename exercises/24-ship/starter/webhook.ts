import { allow, deny, validating } from "hooklab";

export default validating({
  name: "memlimit.academy.local",
  resources: ["pods"],
  namespaceSelector: { matchLabels: { academy: "yes" } },
  handle({ object: { spec } }) {
    for (const { name, resources } of [spec?.initContainers ?? [], spec?.containers ?? []].flat()) {
      if (!resources?.limits?.memory) return deny(`container "${name}" has no memory limit`);
    }
    return allow();
  },
});
