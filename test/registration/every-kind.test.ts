import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createObject } from "../../lab/cluster/apply.js";
import { discoverResources } from "../../lab/cluster/discovery.js";
import { explain } from "../../lab/diagnosis/explain/explain.js";
import { offlineResources } from "../../lab/registration/built-in-resources.js";
import { moduleBackend } from "../../lab/runner/module-backend.js";
import type { Lab } from "../../lab/session/lab.js";
import { openLab } from "../../lab/session/open-lab.js";
import { tryObject } from "../../lab/trial/trial.js";
import { folderWith, hooklab } from "../support/cli.js";

const folder = folderWith({
  "all.ts": `import { deny, validating } from "hooklab";
    export default validating({ name: "all.example.com", resources: ["*"], handle: () => deny("nothing passes") });`,
  "relabel.ts": `import { allow, mutating, validating } from "hooklab";
    export default [
      mutating({ name: "relabel.example.com", resources: ["podtemplates"], handle({ object }) { object.metadata.labels = { a: "b" }; } }),
      validating({ name: "any.example.com", resources: ["configmaps"], handle: () => allow() }),
    ];`,
  "access.ts": `import { allow, authenticated, authenticating, authorizing, deny } from "hooklab";
    export default [
      authenticating({ name: "who.example.com", handle: ({ token }) => token.startsWith("good") ? authenticated({ username: "ada" }) : deny("unknown token") }),
      authorizing({ name: "may.example.com", handle: ({ resourceAttributes }) => !resourceAttributes || resourceAttributes.resource === "configmaps" ? allow() : deny("only configmaps") }),
    ];`,
});
const use = (file: string) => lab.workspace.use([moduleBackend([join(folder, file)])]);
const configMap = (name: string) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { name } });
let lab: Lab;

beforeAll(async () => {
  lab = await openLab({
    directory: folder,
    backends: [moduleBackend([join(folder, "all.ts")])],
    port: 0,
    controllers: false,
  });
});
afterAll(() => lab.close());

test("a hook that denies everything does not keep the apiserver from finishing its start", async () => {
  expect((await tryObject(lab, configMap("a"))).message).toContain("nothing passes");
  expect((await lab.cluster.request("GET", "/readyz")).status).toBe(200);
});

test("the very next request meets each change of registration", async () => {
  for (let round = 0; round < 25; round++) {
    const undo = await lab.registrar.adjust((target) => ({
      ...target,
      hook: { ...target.hook, resources: ["secrets"] },
    }));
    expect((await tryObject(lab, configMap("a"))).verdict).toBe("not-called");
    await undo();
    expect((await tryObject(lab, configMap("a"))).verdict).toBe("denied");
  }
});

test("a call that never arrives is reported from the apiserver's log", async () => {
  const errors = [];
  lab.events.subscribe((event) => event.event === "error" && errors.push(event.message));
  const undo = await lab.registrar.adjust(({ hook, caBundle }) => ({
    hook: { ...hook, resources: ["configmaps"], failurePolicy: "Ignore" },
    url: "https://127.0.0.1:1/",
    caBundle,
  }));
  expect((await tryObject(lab, configMap("a"))).response.ok).toBe(true);
  await expect
    .poll(() => errors.join())
    .toMatch(/admitted a request unchecked: .*"all.example.com".*connection refused/);
  await undo();
});

test("a mutator that replaces all labels does not blind the probe", async () => {
  await use("relabel.ts");
  await lab.registrar.restore();
  expect((await tryObject(lab, configMap("a"))).verdict).toBe("allowed");
});

test("the offline table of resources agrees with the apiserver", async () => {
  const served = await discoverResources(lab.cluster);
  const preferred = served.filter(
    (one) => one === served.find(({ group, resource }) => group === one.group && resource === one.resource),
  );
  const spell = ({ group, version, resource }) => `${group}/${version}/${resource}`;
  // The table is that of 1.34. Another apiserver is held to the resources that both know.
  const isTableVersion = (await lab.controlPlane.minorVersion()) === 34;
  const shared = (ours, theirs) =>
    ours
      .filter((one) => isTableVersion || theirs.some(({ resource }) => resource === one.resource))
      .map(spell)
      .sort();
  expect(shared(offlineResources(), preferred)).toEqual(shared(preferred, offlineResources()));
});

test("a PATCH carries its type, and explain names one that does not", async () => {
  await lab.workspace.use([]);
  const patch = (headers) =>
    lab.cluster.request("PATCH", "/api/v1/namespaces/default", {
      body: { metadata: { labels: { a: "b" } } },
      headers,
    });
  expect((await patch({})).body.metadata.labels.a).toBe("b");
  const { status, message } = await patch({ "content-type": "application/json" });
  expect([status, explain(message)]).toMatchObject([415, [{ name: "wrong-patch-content-type" }]]);
});

test("authentication and authorization hooks restart the apiserver, which keeps its objects", async () => {
  await lab.workspace.use([]);
  await createObject(lab.cluster, configMap("kept"));
  await use("access.ts");
  const kubectl = (...args: string[]) => hooklab(["kubectl", ...args], { cwd: folder });
  expect((await kubectl("--token", "good-1", "get", "configmap", "kept", "-o", "name")).stderr).toBe("");
  expect((await kubectl("--token", "good-1", "get", "secrets")).stderr).toContain("only configmaps");
  expect((await kubectl("--token", "wrong-token", "get", "configmaps")).stderr).toContain(
    "You must be logged in",
  );
  const review = {
    apiVersion: "authentication.k8s.io/v1",
    kind: "TokenReview",
    spec: { token: "wrong-again" },
  };
  expect(await tryObject(lab, review)).toMatchObject({ verdict: "denied", message: "unknown token" });

  // By default a real cluster would answer the second of each from its cache, for minutes.
  const asked = [];
  lab.events.subscribe((event) => event.event === "call" && asked.push(event.decision));
  for (const token of ["wrong-twice", "wrong-twice", "good-twice", "good-twice"]) {
    const headers = { authorization: `Bearer ${token}` };
    await lab.cluster.request("GET", "/api/v1/secrets", { headers });
  }
  await expect
    .poll(() => asked.filter((decision) => decision !== "authenticated"))
    .toEqual(["rejected", "rejected", "denied", "denied"]);

  lab.listener.close();
  expect((await kubectl("get", "configmap", "kept", "-o", "name")).stdout).toBe("configmap/kept");
});

test("register --print gives the files and flags for a real cluster", async () => {
  const { stdout } = await hooklab(
    ["register", "access.ts", "--print", "--json", "--url", "https://auth.test"],
    { cwd: folder },
  );
  const { files, flags } = JSON.parse(stdout);
  expect(flags).toEqual([
    "--authentication-token-webhook-config-file=/etc/kubernetes/hooklab/authentication.kubeconfig",
    "--authentication-token-webhook-version=v1",
    "--authorization-config=/etc/kubernetes/hooklab/authorization.yaml",
  ]);
  expect(files["/etc/kubernetes/hooklab/authentication.kubeconfig"]).toContain(
    "server: https://auth.test/who.example.com",
  );
  expect(files["/etc/kubernetes/hooklab/authentication.kubeconfig"]).toContain(
    btoa(readFileSync(join(folder, ".hooklab/pki/ca.crt"), "utf8")),
  );
  expect(files["/etc/kubernetes/hooklab/authorization.yaml"]).toMatch(
    /type: Node[\s\S]*type: Webhook[\s\S]*type: RBAC/,
  );
});
