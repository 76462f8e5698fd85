import { bare, cheat, enforcesMemoryLimit, exercise, pod } from "../../lab/course/checking/index.js";
import { storedAdmissionPolicies } from "../../lab/course/sweep.js";
import { readManifests } from "../../lab/manifests/read.js";
import { swapAdmissionPolicies } from "../../lab/policy/compare/admission-policies.js";

export default exercise({
  async check(exam) {
    const { cluster } = exam.lab;
    const policies = await readManifests([exam.path("policy.yaml")]);
    await swapAdmissionPolicies(cluster, await storedAdmissionPolicies(cluster), policies);
    // An expression that ends in an error denies too, but not with the policy's message.
    await enforcesMemoryLimit(exam, () => ({ sparing: ["resulted in error"] }));
    await exam.allows(
      "a Pod with no limit in the namespace default",
      pod([bare()], { namespace: "default" }),
    );
  },
  starterFails: /a Pod with no memory limit; expected denied/,
  cheats: {
    "any one container will do": cheat(/second container/, [
      "policy.yaml",
      "containers.all(",
      "containers.exists(",
    ]),
  },
});
