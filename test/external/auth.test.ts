import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { ConfigFiles } from "../../lab/external/config-files.js";
import { folderWith, save } from "../support/cli.js";
import { startDev } from "../support/dev.js";

// As such files are often written: with no apiVersion or kind.
const kubeconfig = (path: string, user = "{}") => `clusters:
- { name: hook, cluster: { server: "https://hook.example.com${path}", certificate-authority: /etc/ca.pem } }
users: [{ name: apiserver, user: ${user} }]
contexts: [{ name: webhook, context: { cluster: hook, user: apiserver } }]
current-context: webhook
`;

const authorizer = (name: string, version: string) => `- type: Webhook
  name: ${name}
  webhook:
    timeout: 30s
    authorizedTTL: 5m
    subjectAccessReviewVersion: ${version}
    failurePolicy: Deny
    connectionInfo: { type: KubeConfigFile, kubeConfigFile: /etc/kubernetes/hooks/${name}.yaml }
    matchConditionSubjectAccessReviewVersion: v1
    matchConditions: [{ expression: "request.user == 'alice' && has(request.resourceAttributes)" }]
`;
const AUTHORIZATION = `apiVersion: apiserver.config.k8s.io/v1beta1
kind: AuthorizationConfiguration
authorizers:
- { type: Node, name: node }
${authorizer("early", "v1")}- { type: RBAC, name: rbac }
${authorizer("late", "v1beta1")}`;

const program = (word: string) => `require("node:http").createServer(async (request, response) => {
  const review = await require("node:stream/consumers").json(request);
  console.log(JSON.stringify(review));
  const { token, group, resourceAttributes } = review.spec;
  const status = {
    "/tokens": { authenticated: token?.startsWith("good-"), user: { username: "alice", groups: ["dev"] } },
    "/early": { allowed: resourceAttributes?.resource === "${word}" },
    "/late": { denied: true, reason: "not for " + group?.[0] },
  }[request.url.split("?")[0]];
  response.setHeader("content-type", "application/json").end(JSON.stringify({ ...review, status }));
}).listen(process.env.PORT, "127.0.0.1");`;

const FILES = {
  "server.cjs": program("pods"),
  "config/tokens.yaml": kubeconfig("/tokens"),
  "config/authorization.yaml": AUTHORIZATION,
  "config/early.yaml": `apiVersion: v1\nkind: Config\n${kubeconfig("/early")}`,
  "config/late.yaml": `apiVersion: v1\nkind: Config\n${kubeconfig("/late")}`,
  "setup.yaml": `{ apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: { name: dev },
  rules: [{ apiGroups: [""], resources: [services], verbs: [list] }] }
---
{ apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: { name: dev },
  roleRef: { kind: ClusterRole, name: dev }, subjects: [{ kind: Group, name: dev }] }`,
};

describe("a program that authenticates and authorizes", () => {
  const backend = [
    "--exec",
    "node server.cjs",
    "--plain",
    "--config",
    "config",
    "--authentication-webhook",
    "config/tokens.yaml",
  ];
  let dev: Awaited<ReturnType<typeof startDev>>;
  beforeAll(async () => {
    dev = await startDev(folderWith(FILES), [...backend, "--no-dashboard"]);
  });
  afterAll(() => dev.stop());
  const list = (resource: string, token = "good-planted-4e1f") =>
    dev.kubectl(["--token", token, "get", resource]);

  test("decides for kubectl, in the order and versions of its configuration", async () => {
    expect((await list("pods", "bad-planted-77c0")).stderr).toContain("You must be logged in");
    expect((await list("pods")).exitCode).toBe(0);
    // RBAC allows this before the last webhook can deny it.
    await expect.poll(async () => (await list("services")).exitCode).toBe(0);
    // Only v1beta1 calls the groups `group`.
    expect((await list("secrets")).stderr).toMatch(/"alice" cannot list .*not for dev/);
  });

  test("is logged without its tokens, though it prints and echoes them", async () => {
    const { stdout } = await dev.run(["calls"]);
    expect(stdout).toMatch(/\/tokens +AUTHENTICATE alice +authenticated/);
    expect(stdout).toMatch(/\/late +list alice secrets default +denied/);
    const all = JSON.stringify(dev.events) + readFileSync(join(dev.cwd, ".hooklab/calls.jsonl"), "utf8");
    expect(all).toContain(String.raw`\"token\":\"[redacted]`);
    expect(all).not.toContain("planted");
  });

  test("reloads, and replay finds what changed", async () => {
    expect((await dev.run(["replay", ...backend])).exitCode).toBe(0);
    await dev.after(() => save(join(dev.cwd, "server.cjs"), program("secrets")), "reload");
    expect((await list("secrets")).exitCode).toBe(0);
    expect(await dev.run(["replay", ...backend])).toMatchObject({
      exitCode: 1,
      stdout: expect.stringMatching(/changed .*early .*pods.*\n +was +allowed\n +now +no-opinion/),
    });
  });

  test("takes a fault", async () => {
    await dev.run(["fault", "http-500", "--hook", "early"]);
    expect((await list("secrets")).stderr).toContain("Error from server");
    await dev.run(["fault", "clear"]);
    expect((await list("secrets")).exitCode).toBe(0);
  });
});

function open(files: Record<string, string>, sources: (at: (name: string) => string) => object) {
  const folder = folderWith(files);
  return ConfigFiles.open(
    sources((name) => join(folder, name)),
    () => {},
  );
}

test("a file for the apiserver's flag gets that flag's settings, and its credentials are not quoted", async () => {
  const text = `\ufeff${kubeconfig("/access", "{ token: planted }")}`.replaceAll("\n", "\r\n");
  const { config } = await open({ hook: text }, (at) => ({
    authorizationWebhook: at("hook"),
    reviewVersion: "v1beta1",
  }));
  expect(config.hooks).toMatchObject([
    {
      kind: "authorizing",
      path: "/access",
      version: "v1beta1",
      failurePolicy: "NoOpinion",
      timeoutSeconds: 30,
    },
  ]);
  expect(config.notes).toEqual([expect.stringContaining("does not present the credentials")]);
  expect(JSON.stringify(config)).not.toContain("planted");
});

test.each([
  ["config", FILES["config/early.yaml"], "Give it with --authentication-webhook or --authorization-webhook"],
  [
    "config",
    AUTHORIZATION,
    /kubeConfigFile \/etc\/kubernetes\/hooks\/early\.yaml is not on this machine.*Save a copy as/,
  ],
  ["config", AUTHORIZATION.replace("    failurePolicy: Deny\n", ""), "authorizers[1].webhook.failurePolicy"],
  ["authorizationWebhook", AUTHORIZATION, "Give it with --config"],
  [
    "authenticationWebhook",
    kubeconfig("/").replace("current-context: webhook", ""),
    "current-context leads to no cluster",
  ],
  ["authenticationWebhook", "", "clusters of Config: missing"],
])("refuses a faulty %s (%#)", async (option, text, said) => {
  const { message, fix } = await open({ "a.yaml": text }, (at) => ({
    [option]: option === "config" ? [at("a.yaml")] : at("a.yaml"),
  })).catch((error) => error);
  expect(`${message} ${fix}`).toMatch(said);
});
