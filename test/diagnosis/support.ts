import { once } from "node:events";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { awaitBootstrap } from "../../lab/cluster/bootstrap.js";
import { methodsAt } from "../../lab/diagnosis/methods.js";
import {
  ADMISSION_KINDS,
  configurationOf,
  configurationsPath,
} from "../../lab/registration/configurations.js";
import { settle } from "../../lab/registration/settle.js";
import { EventStream } from "../../lab/session/events.js";
import { openLab } from "../../lab/session/open-lab.js";
import { caBundleOf } from "../../pki/credentials.js";
import { folderWith, hooklab } from "../support/cli.js";

const BY_HAND = { "made-by": "hand" };

export const CREATE_PODS = [
  { apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["pods"] },
];

export function pod(metadata = {}) {
  const spec = { containers: [{ name: "app", image: "app:1" }] };
  return { apiVersion: "v1", kind: "Pod", metadata: { name: "web", ...metadata }, spec };
}

export function manifestsOf(...objects) {
  return objects.map((object) => ({ file: "test.yaml", line: 1, object }));
}

/** A lab, with ways to add webhooks that are not its own and to treat its cluster as someone else's. */
export async function openClinic(options = {}) {
  const directory = folderWith();
  const events = new EventStream();
  const logged = [];
  events.subscribe((event) => event.event === "call" && logged.push(event));
  const lab = await openLab({ directory, backends: [], events, port: 0, controllers: false, ...options });
  const { cluster } = lab;
  // An apiserver exits if a webhook keeps it from writing its built-in roles.
  await awaitBootstrap(cluster);
  const stranger = await startStranger(lab.certificate);
  lab.onClose(stranger.close);

  const clear = async () => {
    for (const kind of ADMISSION_KINDS)
      await cluster.expect("DELETE", configurationsPath(kind), { query: { labelSelector: "made-by=hand" } });
  };
  const store = async (kind, name, webhooks) => {
    const complete = webhooks.map(({ does = "allow", ...webhook }) => ({
      admissionReviewVersions: ["v1"],
      sideEffects: "None",
      rules: CREATE_PODS,
      clientConfig: { url: `${stranger.url}/${webhook.name}/${does}`, caBundle: caBundleOf(lab.authority) },
      ...webhook,
    }));
    await cluster.expect("POST", configurationsPath(kind), {
      body: configurationOf(kind, { name, labels: BY_HAND }, complete),
    });
  };
  return {
    lab,
    logged,
    stranger,
    store,
    /** Replaces the webhooks made by hand. `does` is what the stranger's server answers for one. */
    async register({ mutating = [], validating = [] } = {}) {
      await clear();
      if (mutating.length > 0) await store("mutating", "by-hand", mutating);
      if (validating.length > 0) await store("validating", "by-hand", validating);
      await settle(cluster);
    },
    foreign: methodsAt({ cluster, namespace: "default", context: "hooklab" }),
    run: (args, input = "") => hooklab(args, { cwd: directory, input }),
    /** Runs a command far from the lab, which it knows only as a context. */
    runElsewhere: (args, input = "") =>
      hooklab([...args, "--context", "hooklab"], {
        cwd: folderWith(),
        input,
        env: { KUBECONFIG: lab.kubeconfig },
      }),
    /** It changes with every write to a webhook configuration. */
    async configurationVersions() {
      const lists = await Promise.all(
        ADMISSION_KINDS.map((kind) => cluster.expect("GET", configurationsPath(kind))),
      );
      return lists.flatMap(({ items }) =>
        items.map(({ metadata }) => `${metadata.name}@${metadata.resourceVersion}`),
      );
    },
  };
}

const patching = (operations) => ({
  patchType: "JSONPatch",
  patch: Buffer.from(JSON.stringify(operations)).toString("base64"),
});

const relabel = (object, change) =>
  object?.metadata
    ? patching([{ op: "add", path: "/metadata/labels", value: { ...object.metadata.labels, ...change } }])
    : {};

const RESPONSES = {
  allow: () => ({}),
  deny: () => ({ allowed: false, status: { message: "not today" } }),
  "set-tier": ({ object }) => relabel(object, { tier: "web" }),
  "drop-tier": ({ object }) => relabel(object, { tier: undefined }),
  annotate: () => patching([{ op: "add", path: "/metadata/annotations/seen", value: "yes" }]),
  append: () => patching([{ op: "add", path: "/spec/containers/-", value: { name: "sidecar", image: "s" } }]),
  "number-label": () => patching([{ op: "add", path: "/metadata/labels", value: { tier: 1 } }]),
  "read-object": ({ object }) => ({ allowed: Boolean(object.metadata.name) }),
  "read-annotation": ({ object }) => ({ allowed: Boolean(object.metadata.annotations.owner) }),
  "url-safe": () => ({
    patchType: "JSONPatch",
    patch: Buffer.from('[{"op":"add","path":"/x","value":"?????"}]').toString("base64url"),
  }),
  "type-only": () => ({ patchType: "JSONPatch" }),
  "media-type": () => ({ ...patching([]), patchType: "application/json-patch+json" }),
  "far-index": () => patching([{ op: "add", path: "/spec/containers/9", value: {} }]),
  "wrong-uid": () => ({ uid: "other" }),
};

/** Somebody else's webhook server. Its paths are /NAME/DOES, and it notes the names that are called. */
export async function startStranger(credentials) {
  const called: string[] = [];
  const server = createServer(credentials, async (incoming, outgoing) => {
    const [, name = "", does = ""] = incoming.url?.split(/[/?]/) ?? [];
    const { apiVersion, kind, request } = await json(incoming);
    // The apiserver's own writes, such as its lease, may match a rule too.
    if (request.dryRun) called.push(name);
    if (does === "not-http") return void incoming.socket.end("220 mail.example.com ready\r\n\r\n");
    if (does === "hang-up") return void incoming.socket.end();
    if (does === "forbid") return void outgoing.writeHead(403).end("members only");
    try {
      const response = { uid: request.uid, allowed: true, ...RESPONSES[does](request) };
      outgoing.end(JSON.stringify({ apiVersion, kind, response }));
    } catch (error) {
      outgoing.writeHead(500, { "content-type": "text/plain" }).end(String(error));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return {
    called,
    port,
    url: `https://127.0.0.1:${port}`,
    close: () => server.close().closeAllConnections(),
  };
}
