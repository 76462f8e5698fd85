import { existsSync } from "node:fs";
import {
  bare,
  cheat,
  exercise,
  limited,
  loopbackService,
  pod,
  readCertificateIn,
  register,
  startSideServer,
  webhookAt,
} from "../../lab/course/checking/index.js";
import { ensureAuthority } from "../../pki/authority.js";
import { caBundleOf } from "../../pki/credentials.js";
import { serviceHosts } from "../../pki/hosts.js";
import { ensureServingCertificate } from "../../pki/serving.js";

const service = { name: "academy-memlimit", namespace: "hooks", path: "/validate-pods" };

export default exercise({
  objects: [loopbackService(service.name, service.namespace)],
  async prepare(place) {
    const authority = await ensureAuthority(place.path("certs"));
    if (!existsSync(place.path("certs/tls.crt")))
      await ensureServingCertificate(place.path("certs"), authority, serviceHosts("memlimit", "default"));
    const server = await startSideServer(place);
    const clientConfig = { service: { ...service, port: server.port }, caBundle: caBundleOf(authority) };
    await register(place, "memory-limit", webhookAt(place, clientConfig));
    return server;
  },
  async check(exam, server) {
    server.present(await readCertificateIn(exam, "certs"));
    await exam.reaches("a Pod with no limit", pod([bare()]));
    await exam.allows("a Pod with a limit", pod([limited()]));
  },
  starterFails: /certificate is valid for memlimit\.default\.svc.*not academy-memlimit\.hooks\.svc/,
  cheats: {
    "a new CA": cheat(/unknown authority/, ["commands.sh", /^/, "rm 13-broken-san/certs/*\n"]),
    "no webhook": cheat(/happened allowed/, [
      "commands.sh",
      /.+/,
      "hooklab kubectl delete validatingwebhookconfiguration memory-limit",
    ]),
  },
});
