import { validating } from "../../lab/authoring/index.js";
import {
  cheat,
  configMap,
  exercise,
  fateOf,
  type Observation,
  type Question,
  register,
  startSideServer,
  testPredictions,
  webhookAt,
} from "../../lab/course/checking/index.js";
import { findFreePort } from "../../lab/system/free-port.js";
import { createAuthority } from "../../pki/authority.js";
import { issueCertificate } from "../../pki/issue.js";

const TEAMS = ["amber", "blue", "coral", "dune"] as const;
const GATES = {
  dns: /no such host/,
  connect: /connection refused/,
  x509: /x509:/,
  timeout: /deadline exceeded|Timeout exceeded/,
};
const silent = validating({
  name: "team.academy.local",
  path: "/validate-pods",
  resources: ["configmaps"],
  handle: () => new Promise<never>(() => {}),
});

export default exercise({
  objects: TEAMS.map((name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } })),
  async prepare(place) {
    const certificate = await issueCertificate(await createAuthority(), { hosts: ["127.0.0.1"] });
    const urls = {
      amber: (await startSideServer(place, { certificate })).url,
      blue: (await startSideServer(place, { hook: silent })).url,
      // A template whose namespace was left empty. No resolver is even asked about such a name.
      coral: "https://webhook..svc/validate-pods",
      dune: `https://127.0.0.1:${await findFreePort()}/validate-pods`,
    };
    const webhooks = TEAMS.map((team) =>
      webhookAt(
        place,
        { url: urls[team].replace("-pods", "") },
        {
          name: `${team}.academy.local`,
          timeoutSeconds: 2,
          namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": team } },
          rules: [
            { apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["configmaps"] },
          ],
        },
      ),
    );
    await register(place, "teams", ...webhooks);
    return new Map<string, Observation>();
  },
  async check(exam, seen) {
    const ask = (namespace: string): Question => ({
      question: `a ConfigMap in ${namespace}`,
      choices: Object.keys(GATES),
      // Each is observed once, so that only the first save waits for the timeout.
      async observe() {
        const { evidence } =
          seen.get(namespace) ?? fateOf(await exam.send("a ConfigMap", configMap({ namespace })));
        const answer = Object.entries(GATES).find(([, words]) => words.test(evidence))?.[0];
        if (answer) seen.set(namespace, { answer, evidence });
        return { answer: answer ?? "none of the four; press r to break it again", evidence };
      },
    });
    await testPredictions(exam, Object.fromEntries(TEAMS.map((team) => [team, ask(team)])));
  },
  starterFails: /"amber".*still blank/,
  cheats: {
    "the timeout in the URL": cheat(/"amber"; happened x509/, ["answers.yaml", /: \w+/g, ": timeout"]),
    "every dial error is DNS": cheat(/connection refused/, ["answers.yaml", "connect", "dns"]),
  },
});
