import {
  bare,
  cheat,
  exercise,
  loopbackService,
  pod,
  readCertificateIn,
  registerBriefly,
  startSideServer,
  webhookAt,
} from "../../lab/course/checking/index.js";
import { caBundleOf } from "../../pki/credentials.js";

export default exercise({
  objects: [loopbackService("memlimit", "hooks")],
  async check(exam) {
    const caBundle = caBundleOf({ cert: exam.read("certs/ca.crt") });
    const certificate = await readCertificateIn(exam, "certs");
    const { port } = await startSideServer(exam, { certificate });
    const ways = {
      "https://localhost": { url: `https://localhost:${port}/validate-pods` },
      "https://127.0.0.1": { url: `https://127.0.0.1:${port}/validate-pods` },
      "the Service hooks/memlimit": { service: { name: "memlimit", namespace: "hooks", port } },
    };
    for (const [way, clientConfig] of Object.entries(ways)) {
      await registerBriefly(exam, webhookAt(exam, { ...clientConfig, caBundle }));
      await exam.reaches(`a call to ${way}`, pod([bare()]));
    }
  },
  starterFails: /certs\/ca\.crt; happened it does not exist/,
  cheats: {
    "no IP SAN": cheat(/doesn't contain any IP SANs/, ["commands.sh", " 127.0.0.1", ""]),
    "the Service's short name": cheat(/not memlimit\.hooks\.svc/, ["commands.sh", ".hooks.svc", ""]),
  },
});
