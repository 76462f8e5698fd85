import type { KubeObject } from "../../lab/cluster/objects.js";
import { cheat, exercise, fresh, readAccess, webhookFile } from "../../lab/course/checking/index.js";

function ask(groups: string[], verb: string, resource: string, namespace = "campus"): [string, KubeObject] {
  const spec = { user: fresh("user"), groups, resourceAttributes: { verb, resource, namespace } };
  return [
    `a member of ${groups.join(" and ")} asks to ${verb} ${resource} in ${namespace}`,
    { apiVersion: "authorization.k8s.io/v1", kind: "SubjectAccessReview", spec },
  ];
}

export default exercise({
  objects: ["staff", "contractors"].flatMap((group) => readAccess(group, ["pods", "secrets"])),
  code: webhookFile,
  async check(exam) {
    await exam.allows(...ask(["staff"], "list", "secrets"));
    await exam.denies(...ask(["staff"], "delete", "pods"));
    await exam.allows(...ask(["contractors"], "list", "pods"));
    await exam.denies(...ask(["contractors"], "list", "secrets"));
    await exam.denies(...ask(["staff", "oncall", "contractors"], "get", "secrets", "lobby"));
    await exam.allows(...ask(["oncall"], "delete", "pods"));
    await exam.denies(...ask(["oncall"], "delete", "pods", "kube-system"));
    await exam.denies(...ask(["oncall"], "create", "pods"));
    await exam.denies(...ask(["oncall"], "delete", "secrets"));
    await exam.allows(...ask(["oncall", "staff"], "list", "pods", "kube-system"));
  },
  starterFails: /staff asks to list secrets.*no rule allows this/,
  cheats: {
    "allow the rest": cheat(/staff asks to delete pods/, [
      "webhook.ts",
      "return noOpinion()",
      "return allow()",
    ]),
    "leave contractors to RBAC": cheat(/contractors asks to list secrets/, [
      "webhook.ts",
      "return deny",
      "return noOpinion",
    ]),
  },
});
