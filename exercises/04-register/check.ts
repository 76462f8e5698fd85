import { applyManifests } from "../../lab/cluster/apply.js";
import {
  bare,
  cheat,
  configMap,
  exercise,
  limited,
  memoryLimit,
  pod,
} from "../../lab/course/checking/index.js";
import { parseManifests } from "../../lab/manifests/parse.js";
import { configurationsPath } from "../../lab/registration/configurations.js";
import { settle } from "../../lab/registration/settle.js";
import { caBundleOf } from "../../pki/credentials.js";

export default exercise({
  given: [memoryLimit],
  // The hook stays served. Registering it is the exercise.
  prepare: ({ lab }) => lab.registrar.register([]),
  async check(exam) {
    const { cluster, url, authority } = exam.lab;
    const text = exam
      .read("configuration.yaml")
      .replace(/\$\{LAB_URL\}/g, url)
      .replace(/\$\{CA_BUNDLE\}/g, caBundleOf(authority));
    const manifests = parseManifests(text, exam.path("configuration.yaml"));
    await cluster.expect("DELETE", configurationsPath("validating"));
    await applyManifests(cluster, manifests);
    await settle(cluster, ["validating"]);

    await exam.denies("a Pod with no limit in tenant", pod([bare()], { namespace: "tenant" }));
    await exam.allows("a Pod with a limit in tenant", pod([limited()], { namespace: "tenant" }));
    await exam.skips("a Pod in default", pod([bare()], { namespace: "default" }));
    await exam.denies("a Pod with no limit in another namespace labelled academy=yes", pod([bare()]));
    await exam.skips("a Pod in a namespace labelled academy=no", pod([bare()], { namespace: "lobby" }));
    await exam.skips("a ConfigMap in tenant", configMap({ namespace: "tenant" }));
  },
  starterFails: /no limit in tenant; expected denied; happened admitted/,
  cheats: {
    "every namespace": cheat(/a Pod in default/, ["configuration.yaml", '{ academy: "yes" }', "{}"]),
    "the namespace by name": cheat(/another namespace/, [
      "configuration.yaml",
      'academy: "yes"',
      "kubernetes.io/metadata.name: tenant",
    ]),
    "every resource": cheat(/a ConfigMap/, ["configuration.yaml", "[pods]", '["*"]']),
  },
});
