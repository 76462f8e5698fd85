import { getObject } from "../../lab/cluster/apply.js";
import { nameOf } from "../../lab/cluster/objects.js";
import {
  cheat,
  configMap,
  type Examiner,
  exercise,
  policyFolder,
  update,
} from "../../lab/course/checking/index.js";

const SOURCE = "policy/owner-label/src.rego";
const owned = { labels: { owner: "finance" } };
const legacy = [
  configMap({ name: "flags", namespace: "tenant" }),
  configMap({ name: "timetable" }),
  configMap({ name: "rooms" }),
];

export default exercise({
  objects: [
    ...legacy,
    configMap({ name: "ledger", namespace: "tenant", ...owned }),
    configMap({ name: "notices", namespace: "lobby" }),
  ],
  code: policyFolder("owner-label"),
  followsCluster: true,
  async check(exam: Examiner) {
    for (const old of legacy) {
      const shown = `${old.metadata?.namespace}/${nameOf(old)}`;
      const { ok, body } = await getObject(exam.lab.cluster, old);
      exam.about();
      exam.insist(ok, `${shown} still exists`, "it was deleted; press r to start again");
      await exam.admits(
        "an update to the data of an old ConfigMap",
        update(old, { data: { colour: "blue" } }),
      );
      exam.about();
      exam.insist(
        body.metadata?.labels?.owner,
        "a clean audit",
        "there are still old ConfigMaps with no owner",
      );
      exam.note(`${shown}: has an owner, and can be updated`);
    }
    await exam.denies("a new ConfigMap with no owner", configMap());
    await exam.allows("a new ConfigMap with an owner", configMap(owned));
  },
  starterFails: /expected a clean audit/,
  cheats: {
    "enforce first": cheat(/old ConfigMap; expected allowed; happened denied/, [
      "commands.sh",
      /.+/s,
      "true",
    ]),
    "only warn": cheat(/no owner; expected denied/, [SOURCE, "enforcement: deny", "enforcement: warn"]),
  },
});
