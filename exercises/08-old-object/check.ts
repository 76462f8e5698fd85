import {
  cheat,
  configMap,
  deletion,
  exercise,
  fresh,
  update,
  webhookFile,
} from "../../lab/course/checking/index.js";

const guarded = configMap({ labels: { owner: fresh("team"), protected: "true" } });
const owned = configMap({ labels: { owner: fresh("team"), protected: "false" } });
const plain = configMap();
const labels = (changes: Record<string, string | null>): object => ({ metadata: { labels: changes } });
const newData = { data: { colour: "blue" } };

export default exercise({
  objects: [
    guarded,
    owned,
    plain,
    configMap({ name: "ledger", namespace: "tenant", labels: { owner: "finance", protected: "true" } }),
  ],
  code: webhookFile,
  async check(exam) {
    await exam.denies("an update that changes the owner", update(owned, labels({ owner: "other" })));
    await exam.denies("an update that removes the owner", update(owned, labels({ owner: null })));
    await exam.allows("an update that adds an owner", update(plain, labels({ owner: "first" })));
    await exam.allows("an update to the data of a ConfigMap with an owner", update(guarded, newData));
    await exam.allows("an update to the data of a ConfigMap with no labels", update(plain, newData));
    await exam.allows(
      "an update that takes the protection off",
      update(guarded, labels({ protected: null })),
    );
    await exam.denies("the deletion of a ConfigMap labelled protected=true", deletion(guarded));
    await exam.allows("the deletion of one labelled protected=false", deletion(owned));
    await exam.allows("the deletion of one with no labels", deletion(plain));
    await exam.allows("the creation of a ConfigMap", configMap());
  },
  starterFails: /changes the owner; expected denied/,
  cheats: {
    "deny every deletion": cheat(/protected=false/, ["webhook.ts", 'before.protected === "true"', "true"]),
    "the example by name": cheat(/protected=true/, [
      "webhook.ts",
      'before.protected === "true"',
      'request.name === "ledger"',
    ]),
    "a crash in place of a denial": cheat(/handler threw/, [
      "webhook.ts",
      'before.protected === "true"',
      "request.object.kind",
    ]),
  },
});
