import { allow, authorizing, deny, noOpinion } from "hooklab";

export default authorizing({
  name: "access.academy.local",
  // The cluster's own components must not depend on this hook.
  matchConditions: [{ expression: "!request.user.startsWith('system:')" }],
  handle({ groups, resourceAttributes }) {
    const { verb, resource, namespace } = resourceAttributes ?? {};
    if (groups.includes("contractors") && resource === "secrets") return deny("not for contractors");
    const isPodDeletion = verb === "delete" && resource === "pods";
    if (groups.includes("oncall") && isPodDeletion && namespace !== "kube-system") return allow();
    return noOpinion();
  },
});
