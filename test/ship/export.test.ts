import { appendFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { readManifests } from "../../lab/manifests/read.js";
import { packageFile } from "../../lab/system/package-files.js";
import { folderWith, hooklab, save } from "../support/cli.js";
import { leafWith, reviewOf, startServer } from "./served.js";

const MEMORY_LIMIT = packageFile("build/memory-limit");

async function exportFrom(cwd, ...args) {
  const run = await hooklab(["export", "--json", ...args], { cwd });
  const folder = join(cwd, "deploy/manifests");
  const objects = existsSync(folder) ? (await readManifests([folder])).map(({ object }) => object) : [];
  const only = (kind) => objects.findLast((object) => object.kind === kind);
  return { ...run, report: JSON.parse(run.stdout), objects, only };
}

const podHook = (body, head = "") => `import { allow, deny, validating } from "hooklab"; ${head}
export default validating({ name: "a.test.local", path: "/a", resources: ["pods"], handle() { ${body} } });`;

const POD = "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, image: i}]}}";

it("writes manifests whose parts fit together", async () => {
  const cwd = folderWith();
  const { objects, only, report } = await exportFrom(
    cwd,
    MEMORY_LIMIT,
    "-n",
    "hooks",
    "--exempt=infra",
    "--host=10.0.0.5",
  );
  expect(objects.map(({ kind }) => kind).join(" ")).toBe(
    "Namespace Issuer Certificate Issuer Certificate Deployment PodDisruptionBudget Service ValidatingWebhookConfiguration",
  );
  const { replicas, template } = only("Deployment").spec;
  const [container] = template.spec.containers;
  expect(replicas).toBe(2);
  expect(container).toMatchObject({
    image: report.image,
    ports: [{ containerPort: 8443 }],
    readinessProbe: { httpGet: { path: "/readyz", scheme: "HTTPS" } },
    livenessProbe: { httpGet: { path: "/healthz", scheme: "HTTPS" } },
    volumeMounts: [{ mountPath: "/etc/webhook/certs" }],
  });
  expect(only("Service").spec).toMatchObject({
    selector: template.metadata.labels,
    ports: [{ port: 443, targetPort: 8443 }],
  });
  expect(only("PodDisruptionBudget").spec.selector.matchLabels).toEqual(template.metadata.labels);
  expect(only("Certificate")).toMatchObject({
    metadata: { name: "memory-limit", namespace: "hooks" },
    spec: {
      secretName: template.spec.volumes[0].secret.secretName,
      dnsNames: ["memory-limit.hooks.svc", "memory-limit.hooks.svc.cluster.local"],
      ipAddresses: ["10.0.0.5"],
    },
  });

  const { metadata, webhooks } = only("ValidatingWebhookConfiguration");
  expect(metadata.annotations).toEqual({ "cert-manager.io/inject-ca-from": "hooks/memory-limit" });
  expect(webhooks[0].clientConfig).toEqual({
    service: { name: "memory-limit", namespace: "hooks", path: "/validate-pods", port: 443 },
  });
  // A webhook that gates its own Pods cannot restart.
  expect(webhooks[0].namespaceSelector).toEqual({
    matchLabels: { academy: "yes" },
    matchExpressions: [
      {
        key: "kubernetes.io/metadata.name",
        operator: "NotIn",
        values: ["kube-system", "kube-node-lease", "cert-manager", "hooks", "infra"],
      },
    ],
  });
  expect(readFileSync(join(cwd, "deploy/Dockerfile"), "utf8")).toMatch(/^USER 1000:1000$/m);
});

it("with --certs secret, trusts the Secret that its own steps issue, and holds no key", async () => {
  const cwd = folderWith();
  const { objects, only, report } = await exportFrom(cwd, MEMORY_LIMIT, "--certs=secret");
  expect(objects.map(({ kind }) => kind)).not.toContain("Issuer");
  expect(JSON.stringify(objects)).not.toMatch(/tls\.key|inject-ca-from/);

  const issuing = report.steps.findIndex((step) => step.startsWith("hooklab pki issue"));
  await hooklab(report.steps[issuing].split(" ").slice(1), { cwd });
  const [{ object: secret }] = await readManifests([join(cwd, report.steps[issuing + 1].split(" ").at(-1))]);
  expect(secret.metadata.name).toBe(only("Deployment").spec.template.spec.volumes[0].secret.secretName);
  save(join(cwd, "leaf"), secret.data["tls.crt"]);
  save(join(cwd, "bundle"), only("ValidatingWebhookConfiguration").webhooks[0].clientConfig.caBundle);
  const inspected = await hooklab(
    ["pki", "inspect", "leaf", "--ca=bundle", "--host=memory-limit.memory-limit.svc"],
    { cwd },
  );
  expect(inspected.stdout).toContain(
    "fine: valid now, covers memory-limit.memory-limit.svc, trusted by bundle",
  );
});

/** Exports a project, deletes it, and returns the message with which the bundle denies. */
async function denialOfBundle(files, ...args) {
  const [cwd, elsewhere] = [folderWith(files), folderWith()];
  const { report } = await exportFrom(cwd, "--out", elsewhere, ...args);
  rmSync(cwd, { recursive: true });
  const server = await startServer([join(elsewhere, "app/server.mjs")], { cwd: elsewhere });
  const { content } = await server.send("/a", reviewOf({}));
  server.child.kill("SIGKILL");
  return { message: JSON.parse(content).response.status.message, ...report };
}

it("bundles an ES module project: packages, aliases, JSON, top-level await and data files", async () => {
  const { message } = await denialOfBundle(
    {
      "package.json": '{"type":"module"}',
      "tsconfig.json": '{"compilerOptions":{"paths":{"@lib/*":["./lib/*"]}}}',
      "node_modules/old/package.json": "{}",
      "node_modules/old/index.js": 'exports.word = require("path").basename("/x/package");',
      "lib/words.ts": `import { readFileSync, promises } from "node:fs";
        import { createRequire } from "node:module";
        const require = createRequire(import.meta.url);
        export const required = require("./required.json").word;
        export const read = (name: string) => readFileSync(import.meta.dirname + "/" + name, "utf8");
        export const named = await promises.readFile(new URL("../data/named.txt", import.meta.url), "utf8");`,
      "data/named.txt": "named",
      "lib/extra.txt": "included",
      "lib/required.json": '{"word":"required"}',
      "rules.json": '\ufeff{"word":"imported"}',
      "webhook.ts": podHook(
        'return deny([word, named, read("extra.txt"), required, rules.word].join());',
        'import { word } from "old"; import { named, read, required } from "@lib/words"; import rules from "./rules.json";',
      ),
    },
    "--include=lib/extra.txt",
  );
  expect(message).toBe("package,named,included,required,imported");
});

it("bundles a CommonJS project, with its packages' data and without its secrets", async () => {
  const { message, notes, files } = await denialOfBundle({
    "package.json": "{}",
    "node_modules/driver/package.json": "{}",
    "node_modules/driver/words.txt": "packaged",
    "node_modules/driver/index.js": `exports.word = require("fs").readFileSync(__dirname + "/words.txt");
      exports.native = () => require("driver-native");`,
    "data/deep/joined.txt": "joined",
    "rules/one.txt": "",
    ".env": "PASSWORD=hunter2",
    "client.pem": (await leafWith()).key,
    "webhook.js": `const { deny, validating } = require("hooklab");
      const fs = require("fs"), { join } = require("path");
      const secrets = [join(__dirname, ".env"), join(__dirname, "client.pem")].filter(fs.existsSync);
      const words = [require("driver").word, fs.readFileSync(join(__dirname, "data", "deep", "joined.txt")),
        ...fs.readdirSync(\`\${__dirname}/rules\`), ...secrets];
      module.exports = validating({ name: "a.test.local", path: "/a", resources: ["pods"], handle: () => deny(words.join()) });`,
  });
  expect(message).toBe("packaged,joined,one.txt");
  expect(files.filter((file) => file.includes("/app/files/"))).toHaveLength(3);
  expect(notes.join()).toMatch(/\.env may be secret.*client\.pem may be secret/);
});

it("replaces its own earlier files, but not one that the user edited", async () => {
  const cwd = folderWith({ "webhook.ts": podHook("return allow();") });
  const first = await exportFrom(cwd);
  save(join(cwd, "webhook.ts"), podHook('return deny("no");'));
  const second = await exportFrom(cwd);
  expect(second.exitCode).toBe(0);
  expect(second.report.image).not.toBe(first.report.image);

  save(join(cwd, "deploy/Dockerfile"), "FROM mine\n");
  expect((await exportFrom(cwd)).report.notes).toContain("Kept your edits in deploy/Dockerfile.");
  expect(readFileSync(join(cwd, "deploy/Dockerfile"), "utf8")).toBe("FROM mine\n");

  appendFileSync(join(cwd, "deploy/manifests/1-server.yaml"), "# mine\n");
  const refused = await exportFrom(cwd, "--name=other");
  expect(refused).toMatchObject({ exitCode: 2, objects: second.objects });
  expect(refused.stderr).toContain("would overwrite your own work in deploy/manifests/1-server.yaml.");
  expect((await exportFrom(cwd, "--force")).report.image).toBe(second.report.image);
  expect(readFileSync(join(cwd, "deploy/Dockerfile"), "utf8")).toContain("FROM node");
});

it.each([
  [["--name=My_Hook"], podHook("return allow();"), '"My_Hook" cannot name a Service'],
  [[], podHook("return allow();").replace('"/a"', '"/check_Pods"'), 'does not take the path "/check_Pods"'],
  [[], podHook("return allow();").replace('"pods"', '"pod"'), 'Did you mean "pods"?'],
  [
    [],
    'import { converting } from "hooklab"; export default converting({ name: "c.test.local", crd: "as.test.local", handle() {} });',
    "is not in setup.yaml",
  ],
])("writes nothing for a mistake: %j %#", async (args, source, message) => {
  const cwd = folderWith({ "webhook.ts": source });
  const { exitCode, stderr } = await exportFrom(cwd, ...args);
  expect([exitCode, existsSync(join(cwd, "deploy"))]).toEqual([2, false]);
  expect(stderr).toContain(message);
});

describe("--verify", () => {
  it("calls admission, conversion and authorization hooks in the bundle from a real apiserver", async () => {
    const paths = ["memory-limit", "crd-conversion", "team-access"].map((name) => packageFile("build", name));
    const { exitCode, report, only } = await exportFrom(folderWith(), ...paths, "--verify");
    expect(report.verify.checks.map(({ name, ok }) => `${name} ${ok}`)).toEqual([
      "bundle true",
      "manifests true",
      "service true",
      "examples true",
    ]);
    expect(exitCode).toBe(0);
    expect(report.verify.checks[3].detail.match(/answered \d+ call/g)).toHaveLength(3);
    expect(report.verify.checks[3].detail).toContain(
      "memlimit.academy.local answered 2 calls (1 allowed, 1 denied)",
    );
    expect(report.verify.examples).toContainEqual(
      expect.objectContaining({ name: "nolimit", verdict: "denied" }),
    );
    expect(only("CustomResourceDefinition")).toMatchObject({
      metadata: { annotations: { "cert-manager.io/inject-ca-from": "memory-limit/memory-limit" } },
      spec: { conversion: { strategy: "Webhook", webhook: { clientConfig: { service: { port: 443 } } } } },
    });
    expect(report.notes.join()).toContain('No manifest can register "teams.academy.local"');
  });

  const reader = 'import { readFileSync } from "node:fs"; const read = () => readFileSync("rules.txt");';
  it.each([
    ["bundle", podHook("return allow();", `${reader} read();`), "ENOENT"],
    [
      "manifests",
      podHook("return allow();").replace(
        "resources",
        'matchConditions: [{ name: "m", expression: "1 +" }], resources',
      ),
      "compilation failed",
    ],
    [
      "examples",
      podHook("read(); return allow();", reader),
      'Hook "a.test.local" failed: the handler threw Error: ENOENT',
    ],
  ])("fails at the %s check", async (name, source, message) => {
    const cwd = folderWith({ "webhook.ts": source, "rules.txt": "", "examples/pod.yaml": POD });
    const { exitCode, report } = await exportFrom(cwd, "--verify");
    expect(report.verify.checks.at(-1)).toMatchObject({
      name,
      ok: false,
      detail: expect.stringContaining(message),
    });
    expect(exitCode).toBe(1);
  });
});
