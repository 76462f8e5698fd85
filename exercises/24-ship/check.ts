import { isDeepStrictEqual } from "node:util";
import { type Files, readFiles } from "../../lab/course/catalog.js";
import {
  bare,
  cheat,
  type Examiner,
  exercise,
  limited,
  loopbackService,
  pod,
  readCertificateIn,
  register,
} from "../../lab/course/checking/index.js";
import { readManifests } from "../../lab/manifests/read.js";
import type { Webhook, WebhookConfiguration } from "../../lab/registration/configurations.js";
import { type BundleProcess, startBundle } from "../../lab/ship/bundle-process.js";
import { MANIFESTS } from "../../lab/ship/export.js";
import type { MountedCertificate } from "../../lab/ship/mounted-certificate.js";
import { LabError } from "../../lab/system/errors.js";
import { poll } from "../../lab/system/poll.js";
import { Teardown } from "../../lab/system/teardown.js";
import { saveServingCertificate } from "../../pki/serving.js";

const WEBHOOKS = `deploy/${MANIFESTS.webhooks}`;

/** What stands in for a node. */
interface Node {
  files?: Files;
  bundle?: BundleProcess;
  teardown: Teardown;
  /** The first that the apiserver accepted from this process. */
  firstSerial?: string;
  checks: number;
}

/** Starts the export unless it is running, and mounts the certificate. */
async function run(node: Node, files: Files, certificate: MountedCertificate): Promise<BundleProcess> {
  if (!node.bundle || !isDeepStrictEqual(files, node.files)) {
    await node.teardown.run();
    Object.assign(node, { files, bundle: undefined, firstSerial: undefined, teardown: new Teardown() });
    node.bundle = await startBundle(files, certificate, [], node.teardown);
  }
  const { bundle } = node;
  saveServingCertificate(bundle.certificateFolder, certificate);
  await poll(() => bundle.entries.findLast(({ serial }) => serial)?.serial === certificate.serial, {
    timeoutMs: 15_000,
    onTimeout: () => new LabError("The bundle has not loaded the certificate.", "Press r to start again."),
  });
  return bundle;
}

/** The apiserver keeps a pool of connections for each caBundle, so blank lines in one get a new connection. */
function routed(webhook: Webhook, port: number, blankLines: number): Webhook {
  const { service, caBundle = "" } = webhook.clientConfig;
  const padded = Buffer.concat([Buffer.from(caBundle, "base64"), Buffer.alloc(blankLines, "\n")]);
  return {
    ...webhook,
    clientConfig: { service: service && { ...service, port }, caBundle: padded.toString("base64") },
  };
}

export default exercise({
  objects: [loopbackService("memlimit", "hooks")],
  async prepare({ teardown }) {
    const node: Node = { teardown: new Teardown(), checks: 0 };
    teardown.add(() => node.teardown.run());
    return node;
  },
  async check(exam: Examiner, node) {
    const certificate = await readCertificateIn(exam, "certs");
    exam.read(WEBHOOKS);
    const { port } = await run(node, readFiles(exam.path("deploy")), certificate);
    exam.note(`the bundle runs under plain node, with the certificate ${certificate.serial}`);
    const configurations = (await readManifests([exam.path(WEBHOOKS)])).map(
      ({ object }) => object as WebhookConfiguration,
    );
    const webhooks = configurations.flatMap(({ webhooks = [] }) => webhooks);
    node.checks++;
    await register(exam, "memlimit", ...webhooks.map((webhook) => routed(webhook, port, node.checks)));

    await exam.reaches("a Pod with no limit, through the Service", pod([bare()]));
    await exam.allows("a Pod with a limit", pod([limited()]));
    node.firstSerial ??= certificate.serial;
    exam.about();
    exam.insist(
      certificate.serial !== node.firstSerial,
      "a rotation: a new certificate, in the same process",
      "it still serves its first one",
    );
    exam.note(`rotated from ${node.firstSerial} with no restart`);
  },
  starterFails: /certs\/tls\.crt; happened it does not exist/,
  cheats: {
    "rotate the CA too": cheat(/unknown authority/, ["commands.sh", "|| true", "|| rm 24-ship/certs/ca.*"]),
    "no rotation": cheat(/still serves its first/, ["commands.sh", /# Wait.*/s, ""]),
  },
});
