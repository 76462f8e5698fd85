import { allow, authorizing, deny, noOpinion } from "hooklab";

const TEAM_NAMESPACE = /^team-(.+)$/;

// Listed one by one, because "everything" would include roles, quotas and the namespace itself.
const TEAM_RESOURCES = ["pods", "services", "configmaps", "secrets", "deployments.apps", "jobs.batch"];
const TEAM_VERBS = ["get", "list", "watch", "create", "update", "patch", "delete"];

export default authorizing({
  name: "teams.academy.local",
  path: "/authorize",
  failurePolicy: "Deny",
  // Only team members depend on this hook, so the cluster's own components work while it is down.
  matchConditions: [{ expression: "request.groups.exists(group, group.startsWith('team:'))" }],
  handle({ user, groups, resourceAttributes }) {
    const { namespace = "", verb = "", resource = "", group } = resourceAttributes ?? {};
    const name = group ? `${resource}.${group}` : resource;
    const owner = TEAM_NAMESPACE.exec(namespace)?.[1];
    if (owner && groups.includes(`team:${owner}`)) {
      const isTeamWork = TEAM_RESOURCES.includes(name) && TEAM_VERBS.includes(verb);
      return isTeamWork ? allow({ message: `${user} is in team ${owner}` }) : noOpinion();
    }
    // RBAC can only grant. A denial here holds even where a role would allow the request.
    if (name === "secrets" && owner) return deny(`the Secrets in ${namespace} are for team ${owner} alone`);
    if (name === "secrets" && !namespace)
      return deny("Secrets across all namespaces include other teams' Secrets");
    return noOpinion();
  },
});
