import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { applyManifests } from "../../lab/cluster/apply.js";
import { discoverResources } from "../../lab/cluster/discovery.js";
import { listAdmissionHooks } from "../../lab/diagnosis/registered.js";
import { decide } from "../../lab/diagnosis/why/decide.js";
import { planRequest, sendDryRun } from "../../lab/diagnosis/why/request.js";
import { moduleBackend } from "../../lab/runner/module-backend.js";
import { packageFile } from "../../lab/system/package-files.js";
import { CREATE_PODS, manifestsOf, openClinic, pod } from "./support.js";

let clinic: Awaited<ReturnType<typeof openClinic>>;

const namespace = (name, labels = {}) => ({
  apiVersion: "v1",
  kind: "Namespace",
  metadata: { name, labels },
});
const stored = { name: "stored", namespace: "prod", labels: { tier: "db" } };
const deployment = {
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: stored,
  spec: {
    selector: { matchLabels: { a: "b" } },
    template: { metadata: { labels: { a: "b" } }, spec: pod().spec },
  },
};
const autoscaler = (version, metadata) => ({
  apiVersion: `autoscaling/${version}`,
  kind: "HorizontalPodAutoscaler",
  metadata,
  spec: { maxReplicas: 2, scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "stored" } },
});
const clusterRole = (metadata) => ({
  apiVersion: "rbac.authorization.k8s.io/v1",
  kind: "ClusterRole",
  metadata,
});
const rule = (changes) => [{ ...CREATE_PODS[0], ...changes }];
const condition = (name, expression) => ({ name, expression });

/** The answers for one object, by the first part of each hook's name. */
async function ask(object, choice = {}, methods = clinic.lab.methods) {
  const [report] = await methods.why({ manifests: manifestsOf(object), ...choice });
  return {
    ...report,
    ...Object.fromEntries(report.hooks.map((one) => [one.hook.split(".")[0], one])),
  };
}

beforeAll(async () => {
  clinic = await openClinic();
  await applyManifests(
    clinic.lab.cluster,
    manifestsOf(
      namespace("prod", { env: "prod" }),
      pod(stored),
      deployment,
      autoscaler("v1", stored),
      clusterRole({ name: "stored", labels: { tier: "web" } }),
      {
        apiVersion: "rbac.authorization.k8s.io/v1",
        kind: "ClusterRoleBinding",
        metadata: { name: "alice" },
        roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "cluster-admin" },
        subjects: [{ kind: "User", name: "alice" }],
      },
    ),
  );
});
afterAll(() => clinic.lab.close());

describe("on the lab's cluster", () => {
  test("names what keeps each hook out", async () => {
    await clinic.register({
      validating: [
        { name: "fits.example.com" },
        { name: "singular.example.com", rules: rule({ resources: ["pod"] }) },
        { name: "group.example.com", rules: rule({ apiGroups: ["apps"] }) },
        { name: "verb.example.com", rules: rule({ operations: ["DELETE"] }) },
        { name: "scope.example.com", rules: rule({ scope: "Cluster" }) },
        { name: "space.example.com", namespaceSelector: { matchLabels: { env: "prod" } } },
        { name: "label.example.com", objectSelector: { matchLabels: { tier: "db" } } },
        {
          name: "cel.example.com",
          matchConditions: [
            condition("named", "object.metadata.name == 'web' // fine"),
            condition("big", "size(object.spec.containers) > 1"),
          ],
        },
      ],
    });
    const { hooks, outcome } = await ask(pod({ labels: { tier: "web" } }));
    expect(outcome).toBe("admitted");
    expect(hooks.map(({ called, excludedBy, reason }) => [called, excludedBy, reason])).toEqual([
      [true, undefined, "the request meets its rules"],
      [false, "rules", "no rule names pods; its rules are for pod"],
      [false, "rules", 'its rule is for the API groups ["apps"], and pods are in ""'],
      [false, "rules", "its rule for pods is for the operations DELETE, not CREATE"],
      [false, "scope", "its rule for pods has scope Cluster, and pods are namespaced"],
      [
        false,
        "namespaceSelector",
        'the namespace "default" has no label env, and the selector needs env=prod',
      ],
      [false, "objectSelector", "the object has tier=web, and the selector needs tier=db"],
      [false, "matchConditions", 'the condition "big" (size(object.spec.containers) > 1) is false'],
    ]);
    expect(hooks.every(({ basis }) => basis === "apiserver")).toBe(true);
  });

  test("leaves no configuration behind", async () => {
    const before = await clinic.configurationVersions();
    await ask(pod());
    await expect(ask({ apiVersion: "v1", kind: "Pdo" })).rejects.toThrow(
      'test.yaml:1: The cluster has no kind "Pdo"',
    );
    expect(await clinic.configurationVersions()).toEqual(before);
  });

  test("a rule for pods does not cover debug containers", async () => {
    await clinic.register({ validating: [{ name: "pods.example.com", rules: rule({ operations: ["*"] }) }] });
    const { pods, operation } = await ask(pod(stored), { subresource: "ephemeralcontainers" });
    expect(operation).toBe("UPDATE");
    expect(pods).toMatchObject({
      called: false,
      reason: "its rule names pods, which does not cover the subresource pods/ephemeralcontainers",
    });
  });

  test("another version matches unless matchPolicy is Exact", async () => {
    const rules = rule({ apiGroups: ["autoscaling"], resources: ["horizontalpodautoscalers"] });
    await clinic.register({
      validating: [
        { name: "any.example.com", rules },
        { name: "exact.example.com", rules, matchPolicy: "Exact" },
      ],
    });
    const { any, exact } = await ask(autoscaler("v2", { name: "new" }));
    expect(any.called).toBe(true);
    expect(exact.reason).toBe(
      "its rule is for autoscaling/v1, the request is in autoscaling/v2, and matchPolicy is Exact",
    );
  });

  test("webhook configurations are exempt", async () => {
    await clinic.register({
      validating: [
        {
          name: "all.example.com",
          rules: rule({ apiGroups: ["admissionregistration.k8s.io"], resources: ["*"] }),
        },
      ],
    });
    const { all } = await ask({
      apiVersion: "admissionregistration.k8s.io/v1",
      kind: "ValidatingWebhookConfiguration",
      metadata: { name: "x" },
    });
    expect(all).toMatchObject({ called: false, excludedBy: "exempt" });
  });

  test("each hook is judged by the labels that earlier mutators leave", async () => {
    const objectSelector = { matchLabels: { tier: "web" } };
    await clinic.register({
      mutating: [
        { name: "early.example.com", objectSelector },
        { name: "set.example.com", does: "set-tier" },
        { name: "between.example.com", objectSelector, does: "drop-tier" },
      ],
      validating: [{ name: "late.example.com", objectSelector }],
    });
    expect((await ask(pod())).hooks.map(({ called }) => called)).toEqual([false, true, true, false]);
    expect((await ask(pod({ labels: { tier: "web" } }))).late.reason).toBe(
      "after mutation (early.example.com, set.example.com, between.example.com) the object has no label tier, and the selector needs tier=web",
    );
  });

  test("a mutator's denial keeps later hooks out, and a validator's does not", async () => {
    const validating = [{ name: "no.example.com", does: "deny" }, { name: "last.example.com" }];
    await clinic.register({ mutating: [{ name: "first.example.com", does: "deny" }], validating });
    const { first, last } = await ask(pod());
    expect(first).toMatchObject({ called: true, decision: "denied" });
    expect(last).toMatchObject({
      called: false,
      excludedBy: "not-reached",
      reason: expect.stringContaining("first.example.com"),
    });

    await clinic.register({ validating });
    expect(await ask(pod())).toMatchObject({
      outcome: "refused",
      no: { decision: "denied" },
      last: { called: true },
    });
  });

  test.each([
    ["Ignore", "admitted", "Ignore skips the hook"],
    ["Fail", "refused", "Fail refuses the request"],
  ])("a condition that cannot be evaluated under %s", async (failurePolicy, outcome, effect) => {
    const matchConditions = [
      condition("fine", "true"),
      condition("team", "object.metadata.labels.team == 'a'"),
    ];
    await clinic.register({ validating: [{ name: "cel.example.com", failurePolicy, matchConditions }] });
    const answer = await ask(pod());
    expect(answer.outcome).toBe(outcome);
    expect(answer.cel.reason).toBe(
      `the condition "team" (object.metadata.labels.team == 'a') cannot be evaluated, so failurePolicy ${effect}`,
    );
  });

  test("a call that fails under Ignore does not pass for an allowance", async () => {
    await clinic.register({
      validating: [
        { name: "broken.example.com", does: "wrong-uid", failurePolicy: "Ignore" },
        { name: "sound.example.com", failurePolicy: "Ignore" },
      ],
    });
    for (const methods of [clinic.lab.methods, clinic.foreign]) {
      const { outcome, broken, sound } = await ask(pod(), {}, methods);
      expect([outcome, broken.decision, sound.decision]).toEqual(["admitted", "failed", undefined]);
      expect(broken.reason).toContain("Ignore lets the request pass unchecked");
    }
  });

  test("--as reaches conditions, and a user with no role reaches no hook", async () => {
    await clinic.register({
      validating: [
        {
          name: "cel.example.com",
          matchConditions: [condition("others", "request.userInfo.username != 'alice'")],
        },
      ],
    });
    expect((await ask(pod())).cel.called).toBe(true);
    expect((await ask(pod(), { as: "alice" })).cel).toMatchObject({
      called: false,
      excludedBy: "matchConditions",
    });
    expect((await ask(pod(), { as: "bob" })).cel).toMatchObject({
      excludedBy: "not-reached",
      reason: expect.stringContaining('User "bob" cannot create'),
    });
  });

  test("what cannot be dry-run is reasoned, and a condition then stays open", async () => {
    const rules = rule({ operations: ["*"], resources: ["pods", "pods/exec"] });
    await clinic.register({
      validating: [
        { name: "plain.example.com", rules },
        { name: "cel.example.com", rules, matchConditions: [condition("always", "true")] },
        { name: "space.example.com", rules, namespaceSelector: { matchLabels: { env: "prod" } } },
      ],
    });
    clinic.stranger.called.length = 0;
    for (const [object, choice] of [
      [pod(), { operation: "DELETE" }],
      [pod(stored), { subresource: "exec" }],
    ]) {
      expect(await ask(object, choice)).toMatchObject({
        outcome: "not-sent",
        plain: { called: true, basis: "reasoning" },
        cel: { called: null },
      });
    }
    const manifests = manifestsOf(namespace("soon", { env: "prod" }), pod({ namespace: "soon" }));
    const [, inFutureNamespace] = await clinic.lab.methods.why({ manifests });
    expect(inFutureNamespace.hooks.map(({ called }) => called)).toEqual([true, null, true]);
    expect(clinic.stranger.called).toEqual([]);
  });

  test("a DELETE is only a dry run", async () => {
    expect(await ask(pod(stored), { operation: "DELETE" })).toMatchObject({
      outcome: "admitted",
      cel: { called: true },
    });
    const kept = await clinic.lab.cluster.expect("GET", "/api/v1/namespaces/prod/pods/stored");
    expect(kept.metadata.deletionTimestamp).toBeUndefined();
  });
});

describe("on another cluster", () => {
  test("only dry runs are sent, and the apiserver's counters settle conditions", async () => {
    await clinic.register({
      validating: [
        { name: "yes.example.com", matchConditions: [condition("web", "object.metadata.name == 'web'")] },
        { name: "no.example.com", matchConditions: [condition("db", "object.metadata.name == 'db'")] },
        { name: "two.example.com", matchConditions: [condition("a", "true"), condition("b", "false")] },
      ],
    });
    const writes = async () =>
      (await clinic.lab.cluster.expect<string>("GET", "/metrics", { headers: { accept: "text/plain" } }))
        .split("\n")
        .filter((line) =>
          /^apiserver_request_total.*dry_run="".*webhookconfigurations.*verb="(POST|PUT|PATCH|APPLY|DELETE)"/.test(
            line,
          ),
        );
    const before = await writes();
    // Another request at the same moment would make the count inconclusive.
    await expect.poll(async () => (await ask(pod(), {}, clinic.foreign)).yes.called).toBe(true);
    const { no, two } = await ask(pod(), {}, clinic.foreign);
    expect(no).toMatchObject({ called: false, reason: expect.stringContaining('"db"') });
    expect(two).toMatchObject({
      called: false,
      reason: expect.stringContaining('not determined: its matchConditions "a" (true), "b" (false)'),
    });
    expect(before).not.toEqual([]);
    expect(await writes()).toEqual(before);
  });

  test("the command takes --context", async () => {
    const { stdout, exitCode } = await clinic.runElsewhere(
      ["why", "-", "--json"],
      JSON.stringify(pod({ name: "db" })),
    );
    expect(exitCode).toBe(0);
    expect(JSON.parse(stdout).results[0].hooks[0]).toMatchObject({ hook: "yes.example.com", called: false });
  });
});

test("reasoning agrees with the apiserver, for random webhooks and requests", async () => {
  const some = (...values) => fc.subarray(values, { minLength: 1 });
  const orAll = (arbitrary) => fc.oneof(fc.constant(["*"]), arbitrary);
  const selector = (key, ...values) =>
    fc.constantFrom(
      undefined,
      undefined,
      { matchLabels: { [key]: values[0] } },
      ...["In", "NotIn"].map((operator) => ({ matchExpressions: [{ key, operator, values }] })),
      ...["Exists", "DoesNotExist"].map((operator) => ({ matchExpressions: [{ key, operator }] })),
    );
  const resources = [
    "pods",
    "deployments",
    "horizontalpodautoscalers",
    "namespaces",
    "clusterroles",
    "events",
    "pods/eviction",
    "deployments/scale",
    "pods/status",
  ];
  const rules = fc.record({
    apiGroups: orAll(some("", "apps", "autoscaling", "rbac.authorization.k8s.io", "events.k8s.io")),
    apiVersions: orAll(some("v1", "v2")),
    operations: orAll(some("CREATE", "UPDATE", "DELETE")),
    resources: fc.oneof(
      fc.constantFrom(["*"], ["*/*"], ["pods/*"], ["*/scale", "*/status"]),
      some(...resources),
    ),
    scope: fc.constantFrom("*", "*", "Namespaced", "Cluster"),
  });
  const webhooks = (prefix, ...behaviours) =>
    fc
      .array(
        fc.record({
          rules: fc.array(rules, { minLength: 1, maxLength: 2 }),
          matchPolicy: fc.constantFrom("Exact", "Equivalent"),
          namespaceSelector: selector("env", "prod", "test"),
          objectSelector: selector("tier", "web", "db"),
          matchConditions: fc.constantFrom([], [], [], [condition("fresh", "request.operation == 'CREATE'")]),
          does: fc.constantFrom(...behaviours),
        }),
        { minLength: 6, maxLength: 6 },
      )
      .map((all) => all.map((webhook, index) => ({ ...webhook, name: `${prefix}${index}.example.com` })));
  const event = (metadata) => ({
    apiVersion: "v1",
    kind: "Event",
    metadata,
    involvedObject: { namespace: metadata.namespace },
  });
  const requests = fc
    .record({
      labels: fc.constantFrom({}, { tier: "web" }, { tier: "cache", env: "prod" }),
      place: fc.constantFrom("default", "prod"),
    })
    .chain(({ labels, place }) => {
      const [fresh, old] = [
        { name: "fresh", namespace: place, labels },
        { ...stored, labels },
      ];
      return fc.constantFrom(
        ...[
          pod(fresh),
          event(fresh),
          autoscaler("v1", fresh),
          autoscaler("v2", fresh),
          namespace("fresh", labels),
          clusterRole({ name: "fresh", labels }),
        ].map((object) => [object, {}]),
        ...[
          pod(old),
          { ...deployment, metadata: old },
          namespace("prod", labels),
          clusterRole({ name: "stored", labels }),
          autoscaler("v2", old),
        ].flatMap((object) => [
          [object, {}],
          [object, { operation: "DELETE" }],
        ]),
        ...["status", "eviction"].map((subresource) => [pod(old), { subresource }]),
        [deployment, { subresource: "scale" }],
      );
    });

  const { cluster } = clinic.lab;
  const catalog = await discoverResources(cluster);
  const tally = { true: 0, false: 0, null: 0 };
  await fc.assert(
    fc.asyncProperty(
      webhooks("m", "allow", "allow", "allow", "set-tier", "set-tier", "drop-tier", "drop-tier", "deny"),
      webhooks("v", "allow", "allow", "deny"),
      fc.array(requests, { minLength: 4, maxLength: 4 }),
      async (mutating, validating, trials) => {
        await clinic.register({ mutating, validating });
        const hooks = await listAdmissionHooks(cluster);
        for (const [object, choice] of trials) {
          const request = await planRequest({ cluster, namespace: "default" }, object, choice, []);
          clinic.stranger.called.length = 0;
          const { ok } = await sendDryRun(cluster, request, 1);
          const truth = hooks.map(({ webhook }) => clinic.stranger.called.includes(webhook.name));

          const observed = (await ask(object, choice)).hooks;
          expect(observed.map(({ called }) => called)).toEqual(truth);
          for (const { called, excludedBy } of observed) expect(excludedBy === undefined).toBe(called);

          const guarded = (await ask(object, choice, clinic.foreign)).hooks;
          expect(guarded.map(({ called }, index) => called ?? truth[index])).toEqual(truth);

          if (!ok) continue;
          const mutators = [];
          for (const [index, hook] of hooks.entries()) {
            const { called } = decide(hook, {}, { request, catalog, mutators });
            expect(called ?? truth[index], hook.webhook.name).toBe(truth[index]);
            if (truth[index] && hook.kind === "mutating") mutators.push(hook.webhook.name);
            tally[String(called)]++;
          }
        }
      },
    ),
    { seed: 20_240_607, numRuns: 8, endOnFailure: true },
  );
  expect(tally.true).toBeGreaterThan(10);
  expect(tally.false).toBeGreaterThan(tally.null);
});

describe("with the lab's own hooks", () => {
  const example = (...path) => packageFile("build", ...path);

  beforeAll(async () => {
    await clinic.register();
    await clinic.lab.workspace.use([
      moduleBackend(["memory-limit", "crd-conversion", "team-access"].map((name) => example(name))),
    ]);
    clinic.logged.length = 0;
  });

  test("not called and allowed look different, and nothing reaches the call log", async () => {
    const { stdout, exitCode } = await clinic.run(["why", example("memory-limit", "examples")]);
    // One of the examples is denied.
    expect(exitCode).toBe(1);
    expect(stdout).toMatch(
      /not called +memlimit\.academy\.local \(validating, hooklab\) +\[namespaceSelector\]/,
    );
    expect(stdout).toMatch(/\n {2}called +memlimit\.academy\.local \(validating, hooklab\) +→ allowed/);
    expect(stdout).toContain("The dry run was admitted unchecked: no hook was asked.");
    await ask(pod(stored), { operation: "DELETE", as: "alice", asGroups: ["team:a"] });
    expect(clinic.logged).toEqual([]);
  });

  test("a converter is called for a version that is not the stored one", async () => {
    const backend = (version, spec) => ({
      apiVersion: `academy.local/${version}`,
      kind: "Backend",
      metadata: { name: "db" },
      spec,
    });
    for (const methods of [clinic.lab.methods, clinic.foreign]) {
      expect((await ask(backend("v2", { host: "db", port: 1 }), {}, methods)).backends).toMatchObject({
        called: true,
        reason: "the object is in v2 and is stored as v1",
      });
      expect((await ask(backend("v1", { address: "db:1" }), {}, methods)).backends.called).toBe(false);
    }
  });

  test("a converter that cannot be reached is called, and fails", async () => {
    await clinic.lab.methods.injectFault({ name: "expired-cert" });
    const object = {
      apiVersion: "academy.local/v2",
      kind: "Backend",
      metadata: { name: "db" },
      spec: { host: "db", port: 1 },
    };
    const { backends } = await ask(object).finally(() => clinic.lab.methods.clearFaults({}));
    expect(backends).toMatchObject({ called: true, decision: "failed" });
  });

  test("an authorizer is called for the users that its conditions take", async () => {
    expect((await ask(pod())).teams.reason).toContain("system:masters");
    expect((await ask(pod(), { as: "alice" })).teams).toMatchObject({
      called: false,
      excludedBy: "matchConditions",
    });
    expect((await ask(pod(), { as: "alice", asGroups: ["team:a"] })).teams).toMatchObject({
      called: true,
      decision: "no-opinion",
    });
  });

  test("an authorizer that stands after RBAC is asked only about what no role allows", async () => {
    const afterRbac = async (context) => {
      const backend = await moduleBackend([example("team-access")])(context);
      return {
        hooks: backend.hooks.map((hook) => ({ ...hook, afterRbac: true, version: "v1beta1" })),
        call: (call) => backend.call(call),
        close: () => backend.close(),
      };
    };
    await clinic.lab.workspace.use([afterRbac]);
    const asGroups = ["team:a"];
    expect((await ask(pod(), { as: "bob", asGroups })).teams).toMatchObject({ decision: "no-opinion" });
    expect((await ask(pod(), { as: "alice", asGroups })).teams).toMatchObject({
      called: false,
      reason: expect.stringContaining("RBAC is asked first"),
    });
  });

  test.each([
    [["--subresource", "statsu"], 'Did you mean "status"?'],
    [["--subresource", "eviction", "--operation", "update"], "is always CREATE, never UPDATE"],
    [["--operation", "PUT"], "Expected one of CREATE, UPDATE, DELETE, CONNECT."],
    [["--as-group", "a"], "--as-group needs a user."],
  ])("%j is refused", async (args, message) => {
    const { stderr, exitCode } = await clinic.run(["why", "-", ...args], JSON.stringify(pod()));
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining(message)]);
  });
});
