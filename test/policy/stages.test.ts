import { cpSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { createObject } from "../../lab/cluster/apply.js";
import type { ClusterClient } from "../../lab/cluster/client.js";
import { openContext } from "../../lab/cluster/context.js";
import { askLab } from "../../lab/control/client.js";
import { readManifests } from "../../lab/manifests/read.js";
import { parseYaml } from "../../lab/manifests/yaml.js";
import { auditCluster } from "../../lab/policy/audit/audit.js";
import { loadPolicies } from "../../lab/policy/sources/load.js";
import { folderWith, hooklab, save } from "../support/cli.js";
import { startDev } from "../support/dev.js";
import { descendantsOf } from "../support/processes.js";
import { configMap, constraint, SHIPPED, template, verdicts, yaml } from "./support.js";

const namespace = (name, labels) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name, labels } });
const pod = (name, space, labels, limits) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name, namespace: space, labels },
  spec: { containers: [{ name: "web", image: "nginx", resources: { limits } }] },
});
const ingress = (name, space, host) => ({
  apiVersion: "networking.k8s.io/v1",
  kind: "Ingress",
  metadata: { name, namespace: space },
  spec: { rules: [{ host }] },
});
const LIMITS = { cpu: "1", memory: "64Mi" };

const EXISTING = [
  namespace("shop", { env: "prod" }),
  namespace("blog", { env: "test" }),
  pod("good", "shop", { app: "a", team: "t" }, LIMITS),
  pod("bare", undefined, undefined, { cpu: "1" }),
  pod("system", "kube-system"),
  ingress("first", "shop", "shop.example"),
  ingress("second", "blog", "shop.example"),
  configMap("in-prod", {}, { debug: "on" }),
  configMap("in-test", { namespace: "blog" }, { debug: "on" }),
  namespace("where-space"),
  {
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "ClusterRole",
    metadata: { name: "where-role", namespace: "shop" },
  },
  {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "widgets.example.com" },
    spec: {
      group: "example.com",
      names: { kind: "Widget", plural: "widgets" },
      scope: "Namespaced",
      versions: [
        { name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } },
      ],
    },
  },
  { apiVersion: "example.com/v1", kind: "Widget", metadata: { name: "where-widget" } },
];
const EXPECTED = [
  'bare deny [container-limits] container "web" has no memory limit',
  "bare deny [no-default-namespace] Pod may not run in the default namespace",
  'bare deny [required-labels] label "app" is missing',
  'bare deny [required-labels] label "team" is missing',
  'first deny [unique-ingress-host] host "shop.example" is also claimed by Ingress blog/second',
  "in-prod warn [no-debug] debug is on",
  'second deny [unique-ingress-host] host "shop.example" is also claimed by Ingress shop/first',
  "where-role warn [where] nowhere",
  "where-space warn [where] nowhere",
  "where-widget warn [where] default",
];

const context = "hooklab";
const cwd = folderWith();
const limitsFile = join(cwd, "policy/container-limits/src.rego");
let dev: Awaited<ReturnType<typeof startDev>>;
let cluster: ClusterClient;

beforeAll(async () => {
  cpSync(SHIPPED, join(cwd, "policy"), { recursive: true });
  save(join(cwd, "policy/setup.yaml"), yaml(...EXISTING));
  const rego =
    'package debug\nviolation[{"msg": msg}] { msg := sprintf("debug is %s", [input.review.object.data.debug]) }';
  const match = {
    kinds: [{ kinds: ["ConfigMap", "Secret"] }],
    namespaceSelector: { matchLabels: { env: "prod" } },
  };
  save(
    join(cwd, "policy/debug.yaml"),
    yaml(template("NoDebug", rego), constraint("NoDebug", "no-debug", { match, enforcementAction: "warn" })),
  );
  const where =
    'package where\nviolation[{"msg": object.get(input.review, "namespace", "nowhere")}] { true }';
  const named = { name: "where-*", kinds: [{ kinds: ["Namespace", "ClusterRole", "Widget"] }] };
  save(
    join(cwd, "policy/where.yaml"),
    yaml(template("Where", where), constraint("Where", "where", { match: named, enforcementAction: "warn" })),
  );
  dev = await startDev(cwd, ["--policy", "policy", "--every", "1h"]);
  process.env.KUBECONFIG = dev.ready.kubeconfig;
  ({ cluster } = await openContext(context));
});

afterAll(async () => {
  cluster?.close();
  await dev?.stop();
});

const dryRun = (object) => createObject(cluster, object, { dryRun: true });

function killOpaBelow(parent) {
  const [opa] = descendantsOf(parent).filter(
    (found) => found.parent === parent && /\bopa run /.test(found.command),
  );
  process.kill(opa.pid, "SIGKILL");
}

describe("the same objects get the same violations", () => {
  test("in check", async () => {
    expect(verdicts(await dev.run(["policy", "check", "--json", "policy/setup.yaml"])).sort()).toEqual(
      EXPECTED,
    );
  });

  test("at admission, in Gatekeeper's words", async () => {
    const found = [];
    for (const object of EXISTING) {
      const { message, warnings } = await dryRun(object);
      const denials =
        message.split('admission webhook "policy.hooklab.local" denied the request: ')[1]?.split("\n") ?? [];
      found.push(...denials.map((text) => `${object.metadata.name} deny ${text}`));
      found.push(
        ...warnings
          .filter((text) => text.startsWith("["))
          .map((text) => `${object.metadata.name} warn ${text}`),
      );
    }
    expect(found.sort()).toEqual(EXPECTED);
  });

  test("in an audit of the running lab, or of a context", async () => {
    const result = await dev.run(["policy", "audit", "--json"]);
    expect(verdicts(result).sort()).toEqual(EXPECTED);
    expect(result.exitCode).toBe(1);
    const elsewhere = await hooklab(
      ["policy", "audit", "--json", "-p", join(cwd, "policy"), "--context", context],
      { cwd: folderWith() },
    );
    expect(verdicts(elsewhere).sort()).toEqual(EXPECTED);
  });

  test("in the audit inside dev, counted by policy and namespace", async () => {
    const audit = await dev.waitFor("audit");
    expect(verdicts({ stdout: JSON.stringify(audit) }).sort()).toEqual(EXPECTED);
    expect(audit.policies.at(-2)).toEqual({
      policy: "unique-ingress-host",
      enforcement: "deny",
      count: 2,
      namespaces: [
        { namespace: "blog", count: 1 },
        { namespace: "shop", count: 1 },
      ],
    });
  });
});

test("replay decides as the lab did, with setup.yaml for the cluster", async () => {
  const { stdout, exitCode } = await dev.run(["replay", "--policy", "policy"]);
  expect(stdout).toMatch(/[1-9]\d* calls/);
  expect(exitCode).toBe(0);
});

test("all 64 bits of an integer reach the policies, at each stage", async () => {
  const grace = "9007199254740993";
  const folder = folderWith({
    "policy/a.rego": `package a\ndeny contains "exact" if input.spec.terminationGracePeriodSeconds == ${grace}\n`,
    "pod.yaml": yaml(pod("slow", "kube-system")).replace(
      '"spec":{',
      `$&"terminationGracePeriodSeconds":${grace},`,
    ),
  });
  const [rules, manifest] = [join(folder, "policy"), join(folder, "pod.yaml")];
  const expected = ["slow deny [a] exact"];
  expect(verdicts(await dev.run(["policy", "check", "--json", "-p", rules, manifest]))).toEqual(expected);

  const [{ object }] = await readManifests([manifest]);
  const served = join(cwd, "policy/a.rego");
  await dev.after(() => save(served, readFileSync(join(rules, "a.rego"))), "reload");
  expect((await dev.run(["try", manifest])).stdout).toContain("[a] exact");
  await dev.after(() => rmSync(served), "reload");

  await createObject(cluster, object);
  const { violations } = await auditCluster(loadPolicies(rules), cluster, { namespace: "kube-system" });
  expect(violations).toMatchObject([{ name: "slow", message: "exact" }]);
});

describe("audit", () => {
  test("follows pages, and shows a few violations for each namespace", async () => {
    for (let start = 0; start < 520; start += 20) {
      const names = Array.from({ length: 20 }, (_, at) => `page-${start + at}`);
      await Promise.all(names.map((name) => createObject(cluster, configMap(name, {}, { debug: "on" }))));
    }
    const { stdout } = await dev.run(["policy", "audit", "-n", "shop"]);
    expect(stdout).toContain(
      "warn    no-debug  521 violations\n  shop (521)\n    ConfigMap in-prod   debug is on\n",
    );
    expect(stdout).toContain("    and 516 more\n");
    expect(stdout).not.toContain("required-labels");
  });

  test("on request, the lab sends a sample and keeps the whole list", async () => {
    const audit = await askLab("audit", {}, { directory: cwd });
    expect([audit.total, audit.violations.length]).toEqual([530, 59]);
    expect(await askLab("violations", {}, { directory: cwd })).toHaveLength(530);
  });

  test("does not print a Secret that a policy quotes", async () => {
    const value = Buffer.from("correct horse battery").toString("base64");
    await createObject(cluster, { ...configMap("vault", {}, { debug: value }), kind: "Secret" });
    const found = verdicts(await dev.run(["policy", "audit", "--json"])).find((text) =>
      text.startsWith("vault"),
    );
    expect(found).toContain("[no-debug] debug is ");
    expect(found).not.toContain(value);
  });

  test("refuses a namespace that does not exist", async () => {
    await expect(auditCluster(loadPolicies(SHIPPED), cluster, { namespace: "shoop" })).rejects.toThrow(
      'The cluster has no namespace "shoop".',
    );
  });

  test("ends with the cause when OPA is killed", async () => {
    let kills = 0;
    const onProgress = () => kills++ === 0 && killOpaBelow(process.pid);
    await expect(auditCluster(loadPolicies(join(cwd, "policy")), cluster, { onProgress })).rejects.toThrow(
      "OPA was killed by SIGKILL.",
    );
  });

  test("counts a kind that it may not list as an error", async () => {
    const [{ value: config }] = parseYaml(readFileSync(dev.ready.kubeconfig, "utf8"), "kubeconfig");
    config.users[0].user.as = "nobody";
    const KUBECONFIG = join(folderWith({ config: JSON.stringify(config) }), "config");
    const folder = folderWith({
      "policy/a.yaml": yaml(
        template("A", 'package a\nviolation[{"msg": "x"}] { true }'),
        constraint("A", "a", { match: { kinds: [{ kinds: ["Pod"] }] } }),
      ),
    });
    const { stderr, exitCode } = await hooklab(["policy", "audit", "--context", context], {
      cwd: folder,
      env: { KUBECONFIG },
    });
    expect(stderr).toContain("cannot list Pod (v1): pods is forbidden");
    expect(exitCode).toBe(2);
  });
});

describe("saves", () => {
  const careless = pod("careless", "shop", { app: "a", team: "t" }, { cpu: "1" });

  test("an edit changes the decision, and a broken one keeps the last", async () => {
    const source = readFileSync(limitsFile, "utf8");
    const reload = await dev.after(() => save(limitsFile, source.replace("has no", "lacks a")), "reload");
    expect(reload.examples.find(({ name }) => name === "careless")).toMatchObject({
      changed: true,
      verdict: "denied",
    });

    const error = await dev.after(() => save(limitsFile, `${source}\nbroken := nope(1)\n`), "error");
    expect(error).toMatchObject({ during: "load", file: limitsFile, line: source.split("\n").length + 1 });
    expect(error.message).toMatch(/^rego_type_error/);
    expect((await dryRun(careless)).message).toContain('container "web" lacks a memory limit');

    // They also outlive OPA, and the calls that find it gone wait for the new one.
    killOpaBelow(dev.child.pid);
    for (const { message } of await Promise.all([dryRun(careless), dryRun(careless)])) {
      expect(message).toContain('container "web" lacks a memory limit');
    }
    await dev.after(() => save(limitsFile, source), "reload");
    expect((await dryRun(careless)).message).toContain("has no memory limit");
  });

  test("a policy for a new kind takes effect and goes again, while no call fails", async () => {
    const file = join(cwd, "policy/accounts.rego");
    const account = {
      apiVersion: "v1",
      kind: "ServiceAccount",
      metadata: { name: "robot", namespace: "shop" },
    };
    const answers = new Set();
    let isDone = false;
    const traffic = (async () => {
      while (!isDone) answers.add((await dryRun(careless)).message);
    })();
    await dev.after(
      () => save(file, 'package accounts\ndeny contains "no robots" if input.metadata.name == "robot"\n'),
      "reload",
    );
    expect((await dryRun(account)).message).toContain("[accounts] no robots");
    await dev.after(() => rmSync(file), "reload");
    expect((await dryRun(account)).ok).toBe(true);
    isDone = true;
    await traffic;
    expect([...answers]).toEqual([expect.stringContaining("has no memory limit")]);
  });
});
