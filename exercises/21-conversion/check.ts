import { randomInt } from "node:crypto";
import { getObject } from "../../lab/cluster/apply.js";
import type { KubeObject } from "../../lab/cluster/objects.js";
import {
  cheat,
  type Examiner,
  exercise,
  fresh,
  object,
  webhookFile,
} from "../../lab/course/checking/index.js";

const annotations = { "example.com/note": "keep" };
const backup = (version: string, spec: object): KubeObject =>
  object(`academy.local/${version}`, "Backup", { annotations }, { spec });

async function readAs(exam: Examiner, version: string, written: KubeObject): Promise<KubeObject> {
  const { ok, message, body } = await getObject(exam.lab.cluster, {
    ...written,
    apiVersion: `academy.local/${version}`,
  });
  exam.insist(ok, `it can be read as ${version}`, message);
  return body;
}

export default exercise({
  code: webhookFile,
  async check(exam) {
    const [target, keepDays] = [fresh("db"), randomInt(10, 400)];
    const v1 = { target, retention: `${keepDays}d` };
    const old = await exam.stores("a Backup written as v1", backup("v1", v1));
    exam.sees("its spec as v2", (await readAs(exam, "v2", old)).spec, { keepDays, target });
    exam.note("written as v1, read as v2");

    for (const extra of [{}, { encrypted: true }, { encrypted: false }]) {
      const what = `a Backup written as v2, with encrypted ${extra.encrypted ?? "not set"}`;
      const v2 = { ...extra, keepDays, target };
      const stored = await exam.stores(what, backup("v2", v2));
      exam.sees("its spec as v1", (await readAs(exam, "v1", stored)).spec, v1);
      exam.sees("its spec as v2", stored.spec, v2);
      exam.sees("its annotations as v2", stored.metadata?.annotations, annotations);
      exam.note(`${what}: the same after a round trip`);
    }
  },
  starterFails: /written as v1; expected its spec as v2/,
  cheats: {
    "the example's days": cheat(/"keepDays":7,/, ["webhook.ts", "Number.parseInt(retention, 10)", "7"]),
    "a field that v1 lacks": cheat(/encrypted true; expected its spec as v2/, [
      "webhook.ts",
      "annotations[KEPT] = String(encrypted)",
      "object.spec.encrypted = encrypted",
    ]),
    "false is not set": cheat(/encrypted false/, ["webhook.ts", "encrypted !== undefined", "encrypted"]),
  },
});
