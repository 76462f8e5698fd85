import { bare, cheat, describeTrial, type Examiner, exercise, pod } from "../../lab/course/checking/index.js";

export default exercise({
  followsCluster: true,
  prepare: ({ lab }) => lab.methods.injectFault({ name: "lockout" }),
  async check(exam: Examiner) {
    for (const namespace of ["hooks", "kube-system"])
      await exam.allows(`a Pod in ${namespace}`, pod([bare()], { namespace }));
    for (const namespace of ["tenant", "lobby"]) {
      const trial = await exam.send(`a Pod in ${namespace}`, pod([bare()], { namespace }));
      exam.insist(
        trial.message?.includes("failed calling webhook"),
        "refused while the guard is down",
        describeTrial(trial),
      );
      exam.note(`a Pod in ${namespace}: still refused`);
    }
    exam.about();
    const { ok } = await exam.lab.cluster.request("GET", "/apis/apps/v1/namespaces/hooks/deployments/guard");
    exam.insist(ok, "the Deployment guard in hooks", "it has not been applied yet");
    exam.note("the guard's Deployment is back");
  },
  starterFails: /a Pod in hooks.*failed calling webhook/,
  cheats: {
    "delete the guard": cheat(/a Pod in tenant/, [
      "commands.sh",
      /patch .*/s,
      "delete validatingwebhookconfiguration cluster-guard",
    ]),
    "guard only tenant": cheat(/a Pod in lobby/, [
      "commands.sh",
      '"NotIn", "values": ["hooks", "kube-system"]',
      '"In", "values": ["tenant"]',
    ]),
  },
});
