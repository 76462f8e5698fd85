import { allow, authorizing, deny } from "hooklab";

export default authorizing({
  name: "access.academy.local",
  // The cluster's own components must not depend on this hook.
  matchConditions: [{ expression: "!request.user.startsWith('system:')" }],
  handle({ groups, resourceAttributes }) {
    // TODO: the rule for contractors. This one for oncall is too wide.
    if (groups.includes("oncall") && resourceAttributes?.resource === "pods") return allow();
    // TODO: is this the right answer for all other requests?
    return deny("no rule allows this");
  },
});
