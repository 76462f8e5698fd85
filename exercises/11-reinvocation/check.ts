import { mutating } from "../../lab/authoring/index.js";
import { bare, cheat, exercise, pod, webhookFile } from "../../lab/course/checking/index.js";

const mesh = mutating({
  name: "mesh.academy.local",
  resources: ["pods"],
  operations: ["CREATE"],
  objectSelector: { matchLabels: { mesh: "on" } },
  handle({ object: { spec } }) {
    if (!spec?.containers.some(({ name }) => name === "proxy"))
      spec?.containers.push(bare({ name: "proxy" }));
  },
});

const NORTH = "REGION=north";
const meshed = { labels: { mesh: "on" } };
const ownValues = [
  bare({ env: [{ name: "REGION", value: "south" }] }),
  bare({ env: [{ name: "MODE", value: "fast" }] }),
];

export default exercise({
  code: webhookFile,
  given: [mesh],
  async check(exam) {
    const cases = [
      ["a Pod outside the mesh", pod([bare()]), [[NORTH]]],
      ["a Pod that gets a proxy", pod([bare()], meshed), [[NORTH], [NORTH]]],
      [
        "one that sets variables itself",
        pod(ownValues, meshed),
        [["REGION=south"], ["MODE=fast", NORTH], [NORTH]],
      ],
    ] as const;
    for (const [what, sent, wanted] of cases) {
      const { spec } = await exam.admits(what, sent);
      for (const [index, { name, env = [] }] of (spec?.containers ?? []).entries())
        exam.sees(`env of ${name}`, env.map((one) => `${one.name}=${one.value}`).sort(), wanted[index]);
      exam.sees("containers", spec?.containers.length, wanted.length);
      exam.note(`${what}: REGION once in each container`);
    }
  },
  starterFails: /happened env of proxy: \[\]/,
  cheats: {
    "no check": cheat(/\["REGION=north","REGION=north"\]/, ["webhook.ts", /if \(container.*/, ""]),
    "start from an empty list": cheat(/REGION=south/, ["webhook.ts", "env ??=", "env ="]),
  },
});
