import type { AddressInfo } from "node:net";
import { type Credentials, caBundleOf } from "../../../pki/credentials.js";
import type { AdmissionSpec } from "../../authoring/hook-spec.js";
import type { Hook } from "../../authoring/hooks.js";
import { offlineResources } from "../../registration/built-in-resources.js";
import {
  type ClientConfig,
  configurationOf,
  configurationsPath,
  type Webhook,
  webhookOf,
} from "../../registration/configurations.js";
import { settle } from "../../registration/settle.js";
import { createReviewServer } from "../../server/review-server.js";
import { type MountedCertificate, readCertificate } from "../../ship/mounted-certificate.js";
import { describeError } from "../../system/errors.js";
import type { Place } from "../exercise.js";
import { answerWith } from "./code.js";
import { type Examiner, Unmet } from "./examiner.js";
import { memoryLimit } from "./memory-limit.js";

export interface SideServer {
  port: number;
  url: string;
  /** Off at first, so that each call meets the certificate of that moment. */
  keepsAlive: boolean;
  present(certificate: Credentials): void;
  stop(): void;
}

export interface SideServerOptions {
  /** The lab's own by default. */
  certificate?: Credentials;
  /** The memory-limit rule by default. */
  hook?: Hook;
  failOpen?: boolean;
}

/** A webhook server beside the lab's listener, for an exercise to break as it likes. */
export async function startSideServer(
  { lab, teardown }: Place,
  options: SideServerOptions = {},
): Promise<SideServer> {
  const { certificate = lab.certificate, hook = memoryLimit, failOpen } = options;
  const app = createReviewServer({
    tls: certificate,
    findHook: () => hook,
    answer: async (call) => ({
      ...(await answerWith(hook, call, failOpen)),
      headers: server.keepsAlive ? undefined : { connection: "close" },
    }),
  });
  await app.listen({ host: "127.0.0.1", port: 0 });
  const { port } = app.server.address() as AddressInfo;
  const server: SideServer = {
    port,
    url: `https://127.0.0.1:${port}${hook.path}`,
    keepsAlive: false,
    present: (next) => app.server.setSecureContext(next),
    stop: () => app.server.close().closeAllConnections(),
  };
  teardown.add(server.stop);
  return server;
}

/** The `tls.crt` and `tls.key` that the learner has put in a folder. */
export function readCertificateIn(exam: Examiner, folder: string): Promise<MountedCertificate> {
  const [certFile, keyFile] = [`${folder}/tls.crt`, `${folder}/tls.key`];
  for (const file of [certFile, keyFile]) exam.read(file);
  return readCertificate({ certFile: exam.path(certFile), keyFile: exam.path(keyFile) }).catch((error) => {
    throw new Unmet({ expected: "a certificate and its key", happened: describeError(error).message });
  });
}

/** The webhook of the memory-limit rule, reached this way. It trusts the lab's CA unless told otherwise. */
export function webhookAt(
  { lab }: Place,
  clientConfig: ClientConfig,
  changes: Partial<Webhook> = {},
): Webhook {
  const catalog = { resources: offlineResources([]), complete: false };
  const config = { caBundle: caBundleOf(lab.authority), ...clientConfig };
  return { ...webhookOf(memoryLimit as AdmissionSpec, config, catalog), ...changes };
}

/** Puts these webhooks into effect, in place of the configuration of that name. */
export async function register(
  { lab: { cluster } }: Place,
  name: string,
  ...webhooks: Webhook[]
): Promise<void> {
  await cluster.request("DELETE", configurationsPath("validating", name));
  const body = configurationOf("validating", { name }, webhooks);
  await cluster.expect("POST", configurationsPath("validating"), { body });
  await settle(cluster, ["validating"]);
}

/** As `register`, until the check ends. */
export async function registerBriefly(exam: Place, webhook: Webhook): Promise<void> {
  const name = "experiment";
  exam.teardown.add(async () => {
    const { ok } = await exam.lab.cluster.request("DELETE", configurationsPath("validating", name));
    if (ok) await settle(exam.lab.cluster, ["validating"]);
  });
  await register(exam, name, webhook);
}
