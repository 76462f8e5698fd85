import { readdirSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { applyManifests, createObject } from "../../lab/cluster/apply.js";
import { doctor } from "../../lab/diagnosis/doctor/doctor.js";
import { formatDoctor } from "../../lab/diagnosis/doctor/text.js";
import { explain } from "../../lab/diagnosis/explain/explain.js";
import { execBackend } from "../../lab/external/exec-backend.js";
import { upstreamBackend } from "../../lab/external/upstream-backend.js";
import { FAULTS } from "../../lab/faults/table.js";
import { readManifests } from "../../lab/manifests/read.js";
import { policyBackend } from "../../lab/policy/backend.js";
import { settle } from "../../lab/registration/settle.js";
import { moduleBackend } from "../../lab/runner/module-backend.js";
import { findFreePort } from "../../lab/system/free-port.js";
import { packageFile } from "../../lab/system/package-files.js";
import { createAuthority } from "../../pki/authority.js";
import { caBundleOf } from "../../pki/credentials.js";
import { issueCertificate } from "../../pki/issue.js";
import { MANIFESTS, server } from "../external/support.js";
import { CLI, folderWith } from "../support/cli.js";
import { CREATE_PODS, manifestsOf, openClinic, pod, startStranger } from "./support.js";

const HOOKS = `
import { allow, mutating, validating } from "hooklab";
const pods = { resources: ["pods"], namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": "default" } } };
export default [
  mutating({ ...pods, name: "change.example.com", handle({ object }) { object.metadata.labels = { seen: "yes" }; } }),
  validating({ ...pods, name: "check.example.com", handle: () => allow() }),
];`;

// A hang is known only once its timeout has passed. All else keeps the default, which load does not reach.
const HANG_SECONDS = 3;
const HANGING = ["hang", "stalled-handshake"];

const NOT_SYSTEM = { matchLabels: { "kubernetes.io/metadata.name": "default" } };
const rule = (changes) => [{ ...CREATE_PODS[0], ...changes }];

let clinic: Awaited<ReturnType<typeof openClinic>>;
const findings = async (methods = clinic.lab.methods) => (await methods.doctor({})).findings;
const causes = async (methods?) => [...new Set((await findings(methods)).map(({ cause }) => cause))];
const apply = (...objects) => applyManifests(clinic.lab.cluster, manifestsOf(...objects));

/** Runs the last line of a fix as a user would: pasted into a shell. */
async function paste({ fix }) {
  const script = `hooklab() { "${process.execPath}" "${CLI}" "$@"; }\n${fix.split("\n").at(-1)}`;
  await execa("sh", ["-c", script], { cwd: `${clinic.lab.stateDirectory}/..` });
  await settle(clinic.lab.cluster);
}

async function patchOwn(operations) {
  const words = [
    "patch",
    "validatingwebhookconfiguration",
    "hooklab",
    "--type=json",
    "-p",
    JSON.stringify(operations),
  ];
  expect((await clinic.run(["kubectl", ...words])).exitCode).toBe(0);
  await settle(clinic.lab.cluster);
}

beforeAll(async () => {
  clinic = await openClinic({ backends: [moduleBackend([folderWith({ "webhook.ts": HOOKS })])] });
});
afterAll(() => clinic.lab.close());

describe("injected faults", () => {
  afterEach(() => clinic.lab.methods.clearFaults({}));

  test("a healthy lab has no finding, and is left as it was", async () => {
    const before = await clinic.configurationVersions();
    const { stdout, exitCode } = await clinic.run(["doctor"]);
    expect(stdout).toContain("from this machine: connects");
    expect(stdout).toContain("from the apiserver: answers a dry-run CREATE of pods in default");
    expect([exitCode, stdout.split("\n").at(-1)]).toEqual([0, "No findings in 2 webhooks."]);
    expect(await clinic.configurationVersions()).toEqual(before);
    expect((await clinic.lab.cluster.expect("GET", "/api/v1/pods")).items).toEqual([]);
    expect(clinic.logged).toEqual([]);
  });

  test.each(FAULTS)(
    "$name is named by doctor, and by explain from the apiserver's words",
    async ({ name, signature }) => {
      if (HANGING.includes(name)) {
        const shorten = (target) => ({ ...target, hook: { ...target.hook, timeoutSeconds: HANG_SECONDS } });
        onTestFinished(await clinic.lab.registrar.adjust(shorten));
      }
      await clinic.lab.methods.injectFault({ name });
      const [found, { message }] = await Promise.all([
        causes(),
        createObject(clinic.lab.cluster, pod(), { dryRun: true }),
      ]);
      expect(found).toEqual([name]);
      if (signature) expect(explain(message).map((cause) => cause.name)).toContain(name);
    },
  );

  test("only the hook that has the fault is blamed", async () => {
    await clinic.lab.methods.injectFault({ name: "wrong-uid", hook: "check.example.com" });
    const { stdout, exitCode } = await clinic.run(["doctor", "--json"]);
    expect(exitCode).toBe(1);
    expect(JSON.parse(stdout).findings).toMatchObject([
      {
        webhook: "check.example.com",
        cause: "wrong-uid",
        from: "this machine",
        evidence: expect.stringContaining("response.uid is"),
        fix: expect.stringContaining("request.uid"),
      },
    ]);
  });

  test("the command says how an injected fault ends", async () => {
    await clinic.lab.methods.injectFault({ name: "cn-only" });
    expect((await clinic.run(["doctor"])).stdout).toMatch(/cn-only[\s\S]*`hooklab fault clear` ends/);
  });

  test.each(["lockout", "garbled-ca-bundle"])("pasting the fix cures %s", async (name) => {
    await clinic.lab.methods.injectFault({ name });
    for (const finding of await findings()) await paste(finding);
    expect(await findings()).toEqual([]);
  });

  test("with --context, the apiserver confirms what this machine sees", async () => {
    await clinic.lab.methods.injectFault({ name: "refuse" });
    const { stdout, exitCode } = await clinic.runElsewhere(["doctor", "--json"]);
    const report = JSON.parse(stdout);
    expect(exitCode).toBe(1);
    expect(report.findings).toMatchObject([
      {
        webhook: "change.example.com",
        severity: "error",
        cause: "refuse",
        evidence: expect.stringContaining("The apiserver answers"),
      },
      {
        webhook: "check.example.com",
        severity: "warning",
        cause: "refuse",
        evidence: expect.stringContaining("could not be tested"),
      },
    ]);
    expect(report.notes).toEqual([expect.stringContaining("Authentication and authorization webhooks")]);
  });
});

describe("breakage made by hand", () => {
  afterEach(async () => {
    await clinic.register();
    await clinic.lab.registrar.restore();
  });

  test.each([
    ["unknown-ca", "caBundle", async () => caBundleOf(await createAuthority({ commonName: "Other" }))],
    ["unknown-ca", "caBundle", async () => caBundleOf(await createAuthority())],
    ["unknown-ca", "caBundle", () => ""],
    ["garbled-ca-bundle", "caBundle", () => btoa("nonsense")],
    ["refuse", "url", async () => `https://127.0.0.1:${await findFreePort()}/`],
    ["http-404", "url", () => `${clinic.lab.url}/elsewhere`],
  ])("%s, from a patch of clientConfig.%s", async (cause, field, value) => {
    const body = [{ op: "add", path: `/webhooks/0/clientConfig/${field}`, value: await value() }];
    await patchOwn(body);
    const found = await findings();
    expect(found).toMatchObject([{ webhook: "check.example.com", cause }]);
    if (cause !== "unknown-ca") return;
    await paste(found[0]);
    expect(await findings()).toEqual([]);
  });

  test.each([
    ["patch-missing-parent", { does: "annotate" }],
    ["not-idempotent", { does: "append", reinvocationPolicy: "IfNeeded" }],
    ["patch-does-not-apply", { does: "far-index" }],
    ["malformed-http", { does: "not-http" }],
    ["closed-early", { does: "hang-up" }],
    ["http-status", { does: "forbid" }],
    ["patch-not-base64", { does: "url-safe" }],
    ["patch-type-without-patch", { does: "type-only" }],
    ["unsupported-patch-type", { does: "media-type" }],
    ["http-500", { does: "read-object", rules: rule({ operations: ["CREATE", "DELETE"] }) }],
    ["patch-wrong-type", { does: "number-label", rules: rule({ resources: ["configmaps"] }) }],
    [
      "match-condition-error",
      { matchConditions: [{ name: "team", expression: "object.metadata.labels.team == 'a'" }] },
    ],
    ["wrong-uid", { does: "wrong-uid", failurePolicy: "Ignore" }],
  ])("%s, in somebody else's mutator", async (cause, webhook) => {
    await clinic.register({
      mutating: [{ name: "theirs.example.com", namespaceSelector: NOT_SYSTEM, ...webhook }],
    });
    expect(await findings()).toMatchObject([
      { webhook: "theirs.example.com", configuration: "by-hand", cause },
    ]);
  });

  test.each([
    ["a denial", { does: "deny" }],
    ["a wrong uid in v1beta1", { does: "wrong-uid", admissionReviewVersions: ["v1beta1"] }],
    [
      "a crash on what a condition keeps away",
      {
        does: "read-annotation",
        matchConditions: [{ name: "has", expression: "has(object.metadata.annotations)" }],
      },
    ],
  ])("%s is no finding", async (_, webhook) => {
    await clinic.register({
      validating: [{ name: "theirs.example.com", namespaceSelector: NOT_SYSTEM, ...webhook }],
    });
    expect(await findings()).toEqual([]);
  });

  const everything = rule({ apiGroups: ["*"], resources: ["*"] });
  const leases = rule({ apiGroups: ["coordination.k8s.io"], resources: ["leases"], operations: ["UPDATE"] });
  test.each([
    ["kube-system-not-excluded", {}],
    ["lockout-risk", { rules: everything }],
    ["lease-timeout", { rules: leases, failurePolicy: "Ignore" }],
    ["long-timeout", { timeoutSeconds: 30, failurePolicy: "Ignore" }],
    ["never-called", { namespaceSelector: { matchLabels: { checked: "yes" } } }],
  ])("%s is a warning, and pasting its fix ends it", async (cause, webhook) => {
    await clinic.register({ validating: [{ name: "theirs.example.com", ...webhook }] });
    const found = await findings();
    expect(found).toMatchObject([{ cause, severity: "warning", from: "the configuration" }]);
    await paste(found[0]);
    expect(await findings()).toEqual([]);
  });

  test("a wildcard within another group is no lock-out", async () => {
    const rules = [...CREATE_PODS, ...rule({ apiGroups: ["batch"], resources: ["*"] })];
    await clinic.register({ validating: [{ name: "theirs.example.com", rules }] });
    expect(await causes()).toEqual(["kube-system-not-excluded"]);
  });

  test("removing the selector of the lab's own configuration is a finding", async () => {
    await patchOwn([{ op: "remove", path: "/webhooks/0/namespaceSelector" }]);
    expect(await causes()).toEqual(["kube-system-not-excluded"]);
  });

  test("a configuration that was deleted", async () => {
    await clinic.run(["kubectl", "delete", "mutatingwebhookconfiguration", "hooklab"]);
    expect(await findings()).toMatchObject([{ webhook: "change.example.com", cause: "not-registered" }]);
    expect(formatDoctor(await clinic.lab.methods.doctor({}))).toMatch(
      /change\.example\.com.*\n.*not-registered/,
    );
    const [{ hooks }] = await clinic.lab.methods.why({ manifests: manifestsOf(pod()) });
    expect(hooks.at(-1)).toMatchObject({
      hook: "change.example.com",
      called: false,
      excludedBy: "not-registered",
    });
  });

  test.each([
    ["pods/exec", "CONNECT"],
    ["pods/eviction", "CREATE"],
    ["replicationcontrollers/scale", "UPDATE"],
  ])("a handler that fails on %s", async (resource, operation) => {
    const rules = rule({ resources: [resource], operations: [operation] });
    await clinic.register({ validating: [{ name: "theirs.example.com", rules, does: "read-annotation" }] });
    expect(await findings()).toMatchObject([
      { cause: "http-500", evidence: expect.stringContaining(`${operation} of ${resource}`) },
    ]);
  });

  test("a resource that the cluster lacks is named with the nearest", async () => {
    await clinic.register({
      validating: [{ name: "theirs.example.com", rules: rule({ resources: ["deployment"] }) }],
    });
    expect(await findings()).toMatchObject([
      { cause: "unknown-resource", fix: expect.stringContaining('"deployments" in group "apps"') },
    ]);
  });
});

describe("Service references", () => {
  const service = (name, spec) => ({
    apiVersion: "v1",
    kind: "Service",
    metadata: { name, namespace: "hooks" },
    spec,
  });
  const through = (name, more = {}) => ({
    service: { name, namespace: "hooks", ...more },
    caBundle: caBundleOf(clinic.lab.authority),
  });
  // No request here matches it, so the apiserver never dials a cluster address.
  const ownPods = { namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": "hooks" } } };

  beforeAll(() =>
    apply(
      { apiVersion: "v1", kind: "Namespace", metadata: { name: "hooks" } },
      service("empty", { selector: { app: "hook" }, ports: [{ port: 443 }] }),
      service("local", { type: "ExternalName", externalName: "localhost" }),
    ),
  );
  afterAll(() => clinic.register());

  test.each([
    ["service-not-found", "gone", {}],
    ["service-port-missing", "empty", { port: 8443 }],
    ["no-endpoints", "empty", {}],
  ])("%s", async (cause, name, more) => {
    await clinic.register({
      validating: [
        {
          name: "theirs.example.com",
          ...ownPods,
          failurePolicy: "Ignore",
          clientConfig: through(name, more),
        },
      ],
    });
    expect(await causes()).toEqual([cause]);
  });

  test("a webhook that gates its own Pods", async () => {
    const webhook = { name: "theirs.example.com", ...ownPods, clientConfig: through("empty") };
    await clinic.register({ validating: [webhook] });
    expect(await causes()).toEqual(["no-endpoints", "self-gating"]);
    const objectSelector = { matchExpressions: [{ key: "app", operator: "NotIn", values: ["hook"] }] };
    await clinic.register({ validating: [{ ...webhook, objectSelector }] });
    expect(await causes()).toEqual(["no-endpoints"]);
  });

  test("the certificate must name the Service", async () => {
    const proper = await startStranger(
      await issueCertificate(clinic.lab.authority, { hosts: ["local.hooks.svc"] }),
    );
    clinic.lab.onClose(proper.close);
    for (const [{ port }, expected] of [
      [clinic.stranger, ["wrong-san"]],
      [proper, []],
    ] as const) {
      const clientConfig = through("local", { port, path: "/theirs/allow" });
      await clinic.register({
        validating: [{ name: "theirs.example.com", namespaceSelector: NOT_SYSTEM, clientConfig }],
      });
      expect(await causes()).toEqual(expected);
    }
  });

  test("what cannot be probed from here is left to the apiserver, and the report says so", async () => {
    // A user who may not read Services stands where any user stands with a Service inside a cluster.
    const { cluster } = clinic.lab;
    const blind = Object.assign(Object.create(null), {
      connection: cluster.connection,
      expect: cluster.expect.bind(cluster),
      request: (method, path, options) =>
        cluster.request(
          method,
          path,
          path.includes("/services/") ? { headers: { "impersonate-user": "nobody" } } : options,
        ),
    });
    const clientConfig = through("local", { port: clinic.stranger.port });
    for (const [failurePolicy, cause] of [
      ["Fail", "wrong-san"],
      ["Ignore", "failing-open"],
    ]) {
      await clinic.register({
        validating: [
          { name: "theirs.example.com", namespaceSelector: NOT_SYSTEM, failurePolicy, clientConfig },
        ],
      });
      const report = await doctor({ cluster: blind, namespace: "default", context: "theirs" });
      expect(report.findings).toMatchObject([
        { webhook: "theirs.example.com", cause, from: "the apiserver" },
      ]);
      expect(report.webhooks.find(({ webhook }) => webhook === "theirs.example.com").probes[0]).toMatchObject(
        { from: "this machine", result: "skipped" },
      );
    }
  });
});

describe("every kind of hook", () => {
  const use = (parent, names) =>
    clinic.lab.workspace.use([moduleBackend(names.map((name) => packageFile(parent, name)))]);
  const examples = readdirSync(packageFile("build")).filter((name) =>
    readdirSync(packageFile("build", name)).includes("webhook.ts"),
  );

  test("the examples are healthy", async () => {
    await use("build", examples);
    clinic.logged.length = 0;
    const report = await clinic.lab.methods.doctor({});
    expect(new Set(report.webhooks.map(({ kind }) => kind)).size).toBe(5);
    expect(report.findings).toEqual([]);
    expect(clinic.logged).toEqual([]);
  });

  test.each(["handler-crash", "http-500", "expired-cert"])("%s is found in each", async (name) => {
    await clinic.lab.methods.injectFault({ name });
    const report = await clinic.lab.methods.doctor({}).finally(() => clinic.lab.methods.clearFaults({}));
    expect(report.findings.map(({ webhook, cause }) => [webhook, cause])).toEqual(
      report.webhooks.map(({ webhook }) => [webhook, name]),
    );
  });

  test("a drill cannot be aimed at a token webhook, and says so", async () => {
    const scenario = { name: "login", fault: { name: "http-500", hook: "tokens.academy.local" } };
    await expect(clinic.lab.methods.runDrill({ scenario })).rejects.toThrow(
      '"tokens.academy.local" is authenticating',
    );
  });

  test("a converter that answers with no body", async () => {
    const undo = clinic.lab.dispatcher.intercept(async ({ call }, next) =>
      call.hook.kind === "converting" ? { status: 200, body: "" } : next(),
    );
    expect(await findings().finally(undo)).toMatchObject([{ kind: "converting", cause: "empty-body" }]);
  });

  test("a token webhook that answers in another version, or with 401", async () => {
    const body = JSON.stringify({
      apiVersion: "authentication.k8s.io/v1beta1",
      kind: "TokenReview",
      status: {},
    });
    for (const [status, cause] of [
      [200, "wrong-review-version"],
      [401, "http-401"],
    ] as const) {
      const undo = clinic.lab.dispatcher.intercept(async ({ call }, next) =>
        call.hook.kind === "authenticating" ? { status, body } : next(),
      );
      expect(await findings().finally(undo)).toMatchObject([{ kind: "authenticating", cause }]);
    }
  });

  test("a handler that never settles is a hang, though the runner answers for it", async () => {
    const stuck = HOOKS.replace(
      "() => allow()",
      `() => new Promise(() => {}), timeoutSeconds: ${HANG_SECONDS}`,
    );
    await clinic.lab.workspace.use([moduleBackend([folderWith({ "webhook.ts": stuck })])]);
    expect(await findings()).toMatchObject([{ webhook: "check.example.com", cause: "hang" }]);
  });

  test("doctor and why say where a handler threw, which the call log does not", async () => {
    const careless = HOOKS.replace("() => allow()", "({ oldObject }) => oldObject.spec");
    await clinic.lab.workspace.use([moduleBackend([folderWith({ "webhook.ts": careless })])]);
    const site = expect.stringMatching(/It was thrown at .*webhook\.ts:6:/);
    expect(await findings()).toMatchObject([{ cause: "handler-crash", evidence: site }]);
    expect(await clinic.lab.methods.why({ manifests: manifestsOf(pod()) })).toMatchObject([{ hint: site }]);
  });

  test("a hook with no selector gets advice in the lab, and a finding anywhere else", async () => {
    const plain = `import { allow, validating } from "hooklab";
      export default validating({ name: "plain.example.com", resources: ["pods"], handle: () => allow() });`;
    await clinic.lab.workspace.use([moduleBackend([folderWith({ "webhook.ts": plain })])]);
    expect(await clinic.lab.methods.doctor({})).toMatchObject({
      findings: [],
      notes: [expect.stringContaining("plain.example.com covers kube-system")],
    });
    expect(await causes(clinic.foreign)).toEqual(["kube-system-not-excluded"]);
  });

  test("the projects that init writes are healthy", async () => {
    await use("templates", readdirSync(packageFile("templates")));
    expect(await findings()).toEqual([]);
  });

  test("why sees a token webhook called, although the apiserver remembers a good token", async () => {
    const manifests = await readManifests([packageFile("templates/authenticating/examples/known.yaml")]);
    const reports = await clinic.lab.methods.why({ manifests: [...manifests, ...manifests] });
    const seen = { kind: "authenticating", called: true, decision: "authenticated" };
    expect(reports.map(({ hooks }) => hooks.find(({ kind }) => kind === seen.kind))).toMatchObject([
      seen,
      seen,
    ]);
  });

  test("a converter that refuses a stored object", async () => {
    const undo = clinic.lab.dispatcher.intercept(async ({ call: { hook, review } }, next) => {
      if (hook.kind !== "converting") return next();
      const response = { uid: review.request.uid, result: { status: "Failure", message: "no size" } };
      return { status: 200, body: JSON.stringify({ ...review, request: undefined, response }) };
    });
    onTestFinished(undo);
    expect(await findings()).toEqual([]);
    const widget = { apiVersion: "example.com/v1", kind: "Widget", metadata: { name: "old" } };
    await apply(widget);
    expect(await findings()).toMatchObject([
      { cause: "conversion-failed", severity: "error", evidence: expect.stringContaining("no size") },
    ]);
  });
});

describe("other backends", () => {
  test("a program run with --exec is healthy, then shows its own bug", async () => {
    const config = [
      join(
        folderWith({ "hooks.yaml": `${MANIFESTS}    objectSelector: { matchLabels: { checked: "yes" } }\n` }),
        "hooks.yaml",
      ),
    ];
    for (const [source, expected] of [
      [server("no"), []],
      [server("no").replace("response: { uid,", "response: {"), ["missing-uid"]],
    ] as const) {
      const command = `"${process.execPath}" "${join(folderWith({ "server.cjs": source }), "server.cjs")}"`;
      await clinic.lab.workspace.use([execBackend({ command, config })]);
      expect(await causes()).toEqual(expected);
    }
    const [{ hooks }] = await clinic.lab.methods.why({
      manifests: manifestsOf(pod({ labels: { checked: "yes" } })),
    });
    expect(hooks).toMatchObject([{ hook: "test.academy.local", called: true, decision: "failed" }]);
  });

  test("an --upstream server that is gone", async () => {
    const config = [join(folderWith({ "hooks.yaml": MANIFESTS }), "hooks.yaml")];
    await clinic.lab.workspace.use([
      upstreamBackend({ url: `https://127.0.0.1:${await findFreePort()}`, config }),
    ]);
    expect(await causes()).toEqual(["program-down"]);
  });

  test("Rego policies are healthy, and a fault in them is found", async () => {
    await clinic.lab.workspace.use([policyBackend(packageFile("build", "policies"))]);
    expect(await findings()).toEqual([]);
    await clinic.lab.methods.injectFault({ name: "handler-crash" });
    expect(await causes().finally(() => clinic.lab.methods.clearFaults({}))).toEqual(["handler-crash"]);
  });
});
