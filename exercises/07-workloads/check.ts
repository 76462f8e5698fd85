import type { Container } from "../../lab/authoring/index.js";
import { bare, cheat, exercise, webhookFile, workload } from "../../lab/course/checking/index.js";

const FIELDS = ["requests.cpu", "requests.memory", "limits.cpu", "limits.memory"];

function lacking(missing?: string): Container {
  const amounts = (kind: string): Record<string, string> =>
    Object.fromEntries(
      Object.entries({ cpu: "1", memory: "1Gi" }).filter(([name]) => `${kind}.${name}` !== missing),
    );
  return bare({ resources: { requests: amounts("requests"), limits: amounts("limits") } });
}

export default exercise({
  code: webhookFile,
  async check(exam) {
    const [fine, first, second] = [lacking(), bare(), bare()];
    await exam.allows("a Deployment with all four fields", workload("Deployment", { containers: [fine] }));
    for (const field of FIELDS) {
      const offender = lacking(field);
      await exam.denies(
        `a Deployment whose second container lacks only ${field}`,
        workload("Deployment", { containers: [fine, offender] }),
        {
          naming: [offender.name, field],
          sparing: [fine.name, ...FIELDS.filter((other) => other !== field)],
        },
      );
    }
    await exam.denies(
      "a Deployment with a bare init container and a bare container",
      workload("Deployment", { initContainers: [first], containers: [second] }),
      { naming: [first.name, second.name, ...FIELDS] },
    );
    await exam.denies(
      "a StatefulSet with a bare container",
      workload("StatefulSet", { containers: [first] }),
    );
    await exam.allows("a StatefulSet with all four fields", workload("StatefulSet", { containers: [fine] }));
  },
  starterFails: /lacks only requests\.cpu; expected denied/,
  cheats: {
    "deny everything": cheat(/expected allowed/, ["webhook.ts", "allow();", 'deny("no");']),
    "the example by name": cheat(/expected denied/, [
      "webhook.ts",
      "faults.length > 0",
      'object.metadata.name === "shop"',
    ]),
    "only the first offender": cheat(/bare init container/, [
      "webhook.ts",
      'faults.join("; ")',
      "String(faults[0])",
    ]),
  },
});
