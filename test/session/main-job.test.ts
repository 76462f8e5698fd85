import { readFileSync, statSync } from "node:fs";
import { request } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { findProgram } from "../../lab/programs/programs.js";
import { folderWith, hooklab, save } from "../support/cli.js";
import { copyOfExample, startDev } from "../support/dev.js";
import { skipsUnless } from "../support/needs.js";

const folder = copyOfExample("memory-limit");
const webhookFile = join(folder, "webhook.ts");
const original = readFileSync(webhookFile, "utf8");
let dev: Awaited<ReturnType<typeof startDev>>;

beforeAll(async () => {
  dev = await startDev(folder);
});
afterAll(() => dev.stop());

const calls = () => dev.events.filter(({ event }) => event === "call");
const saveWebhook = (source: string, event = "reload") => dev.after(() => save(webhookFile, source), event);
const pod = (name: string, namespace = "tenant") =>
  JSON.stringify({
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name, namespace },
    spec: { containers: [{ name: "app", image: "nginx" }] },
  });

function send(method: string, path: string, body = "") {
  const ca = readFileSync(join(folder, ".hooklab/pki/ca.crt"));
  return new Promise<{ status?: number; body: string }>((resolve, reject) => {
    const headers = { "content-type": "application/json", "content-length": Buffer.byteLength(body) };
    request(dev.ready.url + path, { method, ca, headers, agent: false }, async (response) =>
      resolve({ status: response.statusCode, body: await text(response) }),
    )
      .on("error", reject)
      .end(body);
  });
}

const review = (object: unknown, apiVersion = "admission.k8s.io/v1") =>
  JSON.stringify({
    apiVersion,
    kind: "AdmissionReview",
    request: { uid: "u1", operation: "CREATE", object },
  });

describe("the main job", () => {
  test("examples are tried before ready, and stay out of the call log", () => {
    const { examples } = dev.events.find(({ event }) => event === "examples");
    expect(examples.map(({ name, verdict }) => [name, verdict])).toEqual([
      ["elsewhere", "not-called"],
      ["nolimit", "denied"],
      ["withlimit", "allowed"],
    ]);
    expect(calls()).toEqual([]);
  });

  test("kubectl is denied, allowed, and not checked outside the labelled namespace", async () => {
    const apply = (name: string) => dev.kubectl(["apply", "-f", `examples/${name}.yaml`]);
    const denied = await apply("nolimit");
    expect(denied.exitCode).toBe(1);
    expect(denied.stderr).toContain(
      'admission webhook "memlimit.academy.local" denied the request: container "app" has no memory limit',
    );
    expect((await apply("elsewhere")).stdout).toBe("pod/elsewhere created");
    expect((await apply("withlimit")).stdout).toBe("pod/withlimit created");
    await dev.waitFor("call", ({ name }) => name === "withlimit");
    expect(calls()).toMatchObject([
      {
        id: 1,
        path: "/validate-pods",
        operation: "CREATE",
        namespace: "tenant",
        name: "nolimit",
        decision: "denied",
      },
      { id: 2, name: "withlimit", decision: "allowed" },
    ]);
  });

  test("a save reports the examples that changed, even one that now exists", async () => {
    const { examples } = await saveWebhook(original.replace("offences.length > 0", "false"));
    expect(examples.filter(({ changed }) => changed)).toMatchObject([
      { name: "nolimit", previous: "denied", verdict: "allowed" },
    ]);
    expect(examples.find(({ name }) => name === "withlimit").verdict).toBe("allowed");
    await saveWebhook(original);
  });

  test("an edited selector is in effect when the reload is reported", async () => {
    const { examples } = await saveWebhook(original.replace(/ *namespaceSelector.*\n/, ""));
    expect(examples.find(({ name }) => name === "elsewhere")).toMatchObject({
      previous: "not-called",
      verdict: "denied",
    });
    await saveWebhook(original);
    expect((await dev.run(["try", "-"], pod("free", "default"))).exitCode).toBe(0);
  });

  test.each([
    ["pod", 'Did you mean "pods"?'],
    ["deploymnts.apps", 'Did you mean "deployments.apps"?'],
    ["pods/ephemeralcontainer", 'Did you mean "pods/ephemeralcontainers"?'],
  ])("the resource %s gets a suggestion", async (resource, suggestion) => {
    const error = await saveWebhook(original.replace('["pods"]', `["${resource}"]`), "error");
    expect(error.message).toContain(resource);
    expect(error.fix).toContain(suggestion);
    await saveWebhook(original);
  });

  test("a saved example or setup.yaml counts without a restart", async () => {
    const setup = `${readFileSync(join(folder, "setup.yaml"))}---\n${JSON.stringify({
      apiVersion: "v1",
      kind: "Namespace",
      metadata: { name: "second", labels: { academy: "yes" } },
    })}`;
    await dev.after(() => save(join(folder, "setup.yaml"), setup), "examples");
    const { examples } = await dev.after(
      () => save(join(folder, "examples/new.yml"), pod("new", "second")),
      "examples",
    );
    expect(examples.filter(({ changed }) => changed)).toMatchObject([{ name: "new", verdict: "denied" }]);
  });

  test.skipIf(
    skipsUnless(Boolean(findProgram("kube-controller-manager")), "kube-controller-manager is not installed."),
  )("a Deployment makes Pods, as its controller's own user", async () => {
    await dev.kubectl(["-n", "tenant", "create", "deployment", "web", "--image=nginx"]);
    const call = await dev.waitFor("call", ({ name }) => name?.startsWith("web-"));
    expect(call).toMatchObject({
      decision: "denied",
      user: "system:serviceaccount:kube-system:replicaset-controller",
    });
    await dev.kubectl(["-n", "tenant", "delete", "deployment", "web"]);
  });
});

describe("try", () => {
  test("tells denied, allowed and not called apart, from a folder below", async () => {
    const { exitCode, stdout } = await hooklab(["try", "nolimit.yaml", "withlimit.yaml", "elsewhere.yaml"], {
      cwd: join(folder, "examples"),
    });
    expect(exitCode).toBe(1);
    expect(stdout).toContain("Pod tenant/nolimit  CREATE  denied");
    expect(stdout).toMatch(/withlimit {2}UPDATE {2}allowed.*\n {2}called memlimit.academy.local/);
    expect(stdout).toContain("Pod default/elsewhere  UPDATE  not called");
  });

  test("names the file and line of a kind that the cluster lacks", async () => {
    const { exitCode, stderr } = await dev.run(
      ["try", "-"],
      "\napiVersion: v1\nkind: Deployment\nmetadata: {name: a}",
    );
    expect(exitCode).toBe(2);
    expect(stderr).toContain('<stdin>:2: The cluster has no kind "Deployment" in v1.');
    expect(stderr).toContain("apps/v1 Deployment");
  });

  test("shows a patch as a diff, and warns of a mutator that is not idempotent", async () => {
    await saveWebhook(`import { mutating } from "hooklab";
      export default mutating({ name: "args.example.com", resources: ["pods"], handle({ object }) {
        const [first] = object.spec.containers;
        first.args = [...(first.args ?? []), "\\u001b[2Jagain"];
      } });`);
    const { exitCode, stdout } = await dev.run(["try", "-"], pod("twice"));
    expect(exitCode).toBe(0);
    expect(stdout).toMatch(/CREATE {2}patched[\s\S]*\+ +args:/);
    expect(stdout).toContain("args.example.com is not idempotent");
    expect(stdout).not.toContain("\u001b");
    await saveWebhook(original);
  });

  test("says so when no lab is running", async () => {
    const { exitCode, stderr } = await hooklab(["try", "-"], { cwd: folderWith(), input: pod("a") });
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining("No lab is running")]);
  });
});

describe("the listener", () => {
  test("answers /healthz, and a v1beta1 review in kind", async () => {
    expect(await send("GET", "/healthz")).toEqual({ status: 200, body: "ok" });
    const { body } = await send("POST", "/validate-pods", review({}, "admission.k8s.io/v1beta1"));
    expect(JSON.parse(body)).toMatchObject({
      apiVersion: "admission.k8s.io/v1beta1",
      response: { uid: "u1", allowed: true },
    });
  });

  test.each([
    ["nothing", "", "not valid JSON"],
    ["cut JSON", '{"token": s3cret', "not valid JSON"],
    ["no request", '{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview"}', "request"],
    [
      "endless nesting",
      review("X").replace('"X"', `{"a":${"[".repeat(50_000)}${"]".repeat(50_000)}}`),
      "nested more than 500",
    ],
  ])("refuses %s with a 400 that names the cause", async (_name, body, cause) => {
    const response = await send("POST", "/validate-pods", body);
    expect(response).toEqual({ status: 400, body: expect.stringContaining(cause) });
    expect(response.body).not.toContain("s3cret");
  });

  test("takes a review just under 7 MiB", async () => {
    expect(
      (await send("POST", "/validate-pods", review({ data: "x".repeat(7 * 2 ** 20 - 200) }))).status,
    ).toBe(200);
  });

  test("refuses a larger one unread", async () => {
    const ca = readFileSync(join(folder, ".hooklab/pki/ca.crt"));
    const headers = { "content-type": "application/json", "content-length": 7 * 2 ** 20 + 1 };
    const answer = await new Promise((resolve, reject) =>
      request(`${dev.ready.url}/validate-pods`, { method: "POST", ca, headers }, (response) =>
        resolve(text(response)),
      )
        .on("error", reject)
        .flushHeaders(),
    );
    expect(answer).toContain("limit of 7 MiB");
  });
});

describe("safe by default", () => {
  test("state is private", () => {
    const modeOf = (path: string) => statSync(join(folder, ".hooklab", path)).mode & 0o777;
    expect([".", "kubeconfig", "pki/ca.key", "pki/tls.key"].map(modeOf)).toEqual([
      0o700, 0o600, 0o600, 0o600,
    ]);
  });

  test("the apiserver refuses a request with no token", async () => {
    const kubeconfig = JSON.parse(readFileSync(dev.ready.kubeconfig, "utf8"));
    const ca = readFileSync(join(folder, ".hooklab/pki/ca.crt"));
    const status = await new Promise((resolve) =>
      request(`${kubeconfig.clusters[0].cluster.server}/version`, { ca }, (response) =>
        resolve(response.resume().statusCode),
      ).end(),
    );
    expect(status).toBe(401);
  });

  test("the kubeconfig works on its own, and the user's is not read", async () => {
    const broken = join(folderWith({ config: "{{{" }), "config");
    const viaLab = await hooklab(["kubectl", "get", "ns", "tenant", "-o", "name"], {
      cwd: folder,
      env: { KUBECONFIG: broken },
    });
    const direct = await execa(findProgram("kubectl"), [
      "--kubeconfig",
      dev.ready.kubeconfig,
      "--cache-dir",
      folderWith(),
      "get",
      "ns",
      "tenant",
      "-o",
      "name",
    ]);
    expect([viaLab.stdout, direct.stdout]).toEqual(["namespace/tenant", "namespace/tenant"]);
  });
});

describe("register and unregister", () => {
  test("a hook is in effect when register returns, and gone when unregister does", async () => {
    save(
      join(folder, "other.ts"),
      original.replace("memlimit.", "other.").replace(/ *namespaceSelector.*\n/, ""),
    );
    expect((await dev.run(["register", "other.ts"])).stdout).toBe(
      `other.academy.local is in effect, at ${dev.ready.url}/validate-pods`,
    );
    expect((await dev.run(["try", "-"], pod("a", "default"))).stdout).toContain(
      '"other.academy.local" denied',
    );
    expect((await dev.run(["unregister"])).stdout).toContain("Removed the validating configuration hooklab-");
    expect((await dev.run(["try", "-"], pod("a"))).stdout).toContain("not called");
    expect((await dev.run(["unregister"])).stdout).toBe("There was nothing to remove.");
  });

  test("--print needs no lab, and the cluster accepts what it prints", async () => {
    const printed = await hooklab(
      ["register", webhookFile, "--print", "--url", "https://example.test:9443/"],
      { cwd: folderWith() },
    );
    expect(printed.stdout).toContain("url: https://example.test:9443/validate-pods");
    expect((await dev.kubectl(["apply", "--dry-run=server", "-f", "-"], printed.stdout)).stdout).toContain(
      "created",
    );
  });

  test("a URL that the apiserver would refuse is refused first", async () => {
    const { exitCode, stderr } = await dev.run(["register", "--url", "http://127.0.0.1:1"]);
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining("cannot be a webhook's URL")]);
  });
});
