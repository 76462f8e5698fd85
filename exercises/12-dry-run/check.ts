import { isAdmissionSpec } from "../../lab/authoring/hook-spec.js";
import { type KubeObject, nameOf } from "../../lab/cluster/objects.js";
import { cheat, configMap, exercise, webhookFile } from "../../lab/course/checking/index.js";
import { readIfPresent } from "../../pki/files.js";

const BILLED = { "academy.local/billed": "true" };

export default exercise({
  code: webhookFile,
  async check(exam) {
    const seesCharges = (object: KubeObject, wanted: number): void => {
      const lines = readIfPresent(exam.path("charges.log"))?.split("\n") ?? [];
      exam.sees(
        "its lines in charges.log",
        lines.filter((line) => line.includes(nameOf(object))).length,
        wanted,
      );
    };
    const [rehearsed, real] = [configMap(), configMap()];

    const { metadata } = await exam.admits("a ConfigMap, as a dry run", rehearsed);
    seesCharges(rehearsed, 0);
    exam.sees("annotations", metadata.annotations, BILLED);
    exam.note("a dry run: annotated, and not charged");

    const stored = await exam.stores("a ConfigMap, for real", real);
    seesCharges(real, 1);
    exam.sees("annotations", stored.metadata?.annotations, BILLED);
    exam.note("a real request: annotated, and charged once");

    exam.about();
    exam.sees("sideEffects", exam.lab.workspace.hooks.find(isAdmissionSpec)?.sideEffects, "NoneOnDryRun");
  },
  starterFails: /dry run; expected its lines in charges\.log: 0/,
  cheats: {
    "never charge": cheat(/for real/, ["webhook.ts", "!dryRun", "false"]),
    "do nothing on a dry run": cheat(/happened annotations: none/, [
      "webhook.ts",
      "if (!dryRun)",
      "if (dryRun) return;",
    ]),
    "the old declaration": cheat(/sideEffects/, ["webhook.ts", "NoneOnDryRun", "None"]),
  },
});
