import { allow, authorizing, deny, noOpinion } from "hooklab";

// With the lab running: hooklab kubectl --as auditor1 --as-group auditors -n demo get pods
export default authorizing({
  name: "auditors.example.com",
  // Everyone else's requests never reach this hook, so they work even when it does not.
  matchConditions: [{ expression: "'auditors' in request.groups" }],
  handle({ groups, resourceAttributes }) {
    // No opinion leaves the request to RBAC.
    if (!groups.includes("auditors") || !resourceAttributes) return noOpinion();
    const { verb = "", resource, subresource } = resourceAttributes;
    if (resource === "secrets") return deny("auditors may not touch Secrets");
    return ["get", "list", "watch"].includes(verb) && !subresource ? allow() : noOpinion();
  },
});
