import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { hooklab } from "../support/cli.js";
import { lacks } from "../support/needs.js";
import { configMap, constraint, policy, SHIPPED, template, verdicts, yaml } from "./support.js";

const RULES = {
  "policy/main.rego":
    "package main\ndeny contains input.data.deny if true\nwarn contains input.data.warn if true\n" +
    "only := value if some value in input.data.clash\ndeny contains only if true\n",
};
const saying = (name, data) => configMap(name, {}, data);

describe("reports", () => {
  const files = {
    ...RULES,
    "app/a,b.yaml": yaml(
      saying("fine", {}),
      saying("bad", { deny: "100% <wrong>\n::stop\u001b[2J", warn: "careful" }),
    ),
  };
  const check = (...args) => policy(files, ["check", "app", ...args]);

  test("in the terminal, with messages as text", async () => {
    const { stdout, exitCode } = await check();
    expect(stdout.split("\n")).toEqual([
      "app/a,b.yaml:3  ConfigMap shop/bad",
      "  deny    [main] 100% <wrong>\\n::stop\\u001b[2J",
      "  warn    [main] careful",
      "",
      "2 objects in 1 file: 1 violation, 1 warning",
    ]);
    expect(exitCode).toBe(1);
  });

  test("as JSON", async () => {
    const { violations, ...rest } = JSON.parse((await check("--json")).stdout);
    expect(rest).toEqual({ errors: [], files: 1, objects: 2 });
    expect(violations[1]).toEqual({
      file: "app/a,b.yaml",
      line: 3,
      apiVersion: "v1",
      kind: "ConfigMap",
      namespace: "shop",
      name: "bad",
      policy: "main",
      enforcement: "warn",
      message: "careful",
    });
  });

  test("as JUnit", async () => {
    const { stdout } = await check("--output", "junit");
    expect(stdout).toContain('tests="2" failures="1" errors="0"');
    expect(stdout).toContain('<failure message="deny: [main] 100% &lt;wrong>');
  });

  test("as GitHub annotations", async () => {
    expect((await check("--output", "github")).stdout.split("\n").slice(0, 2)).toEqual([
      "::error file=app/a%2Cb.yaml,line=3,title=main::ConfigMap shop/bad: 100%25 <wrong>%0A::stop\\u001b[2J",
      "::warning file=app/a%2Cb.yaml,line=3,title=main::ConfigMap shop/bad: careful",
    ]);
  });
});

test("a warning on standard input fails only with --fail-on-warn", async () => {
  const input = yaml(saying("a", { warn: "careful" }));
  const lenient = await policy(RULES, ["check", "-"], { input });
  expect(lenient.stdout).toContain("<stdin>:1  ConfigMap shop/a");
  expect(lenient.exitCode).toBe(0);
  expect((await policy(RULES, ["check", "--fail-on-warn", "-"], { input })).exitCode).toBe(1);
});

test("every bad file is an error, and the rest is still checked", async () => {
  const files = {
    ...RULES,
    "app/a.yaml": "a: [",
    "app/b.yaml": yaml(saying("b", { deny: "no" })),
    "app/chart/values.yaml": "replicas: 1",
  };
  const result = await policy(files, ["check", "--json", "app"]);
  expect(JSON.parse(result.stdout).errors.map(({ file }) => file)).toEqual([
    "app/a.yaml",
    "app/chart/values.yaml",
  ]);
  expect(verdicts(result)).toEqual(["b deny [main] no"]);
  expect(result.exitCode).toBe(2);
  expect(
    (await policy(files, ["check", "./app", "--ignore", "a.*", "--ignore", "app/chart/"])).exitCode,
  ).toBe(1);
});

test("a misspelt type, which no policy would match, is an error", async () => {
  const types = [
    ["v1", "pod"],
    ["v1", "Deployment"],
    ["Apps/v1", "Widget"],
    ["serving.knative.dev/v1", "Service"],
    ["v1", "Node"],
  ];
  const input = yaml(...types.map(([apiVersion, kind]) => ({ apiVersion, kind })));
  const { errors } = JSON.parse((await policy(RULES, ["check", "--json", "-"], { input })).stdout);
  expect(errors.map(({ line }) => line)).toEqual([1, 3, 5]);
  expect(errors[1].fix).toBe("Write `kind: Deployment` and an apiVersion such as apps/v1.");
});

test("finding no object is an error, as when the command before the pipe failed", async () => {
  const { stderr, exitCode } = await policy(RULES, ["check", "-"]);
  expect(stderr).toContain("No Kubernetes object in -.");
  expect(exitCode).toBe(2);
});

test("over many batches, results keep their order and an object that breaks a rule fails alone", async () => {
  const objects = Array.from({ length: 3000 }, (_, at) =>
    saying(`n${at}`, at === 1500 ? { clash: ["x", "y"] } : { deny: `m${at}` }),
  );
  const result = await policy({ ...RULES, "all.yaml": yaml(...objects) }, ["check", "--json", "all.yaml"]);
  expect(verdicts(result)).toEqual(
    objects.flatMap((_, at) => (at === 1500 ? [] : `n${at} deny [main] m${at}`)),
  );
  expect(result.stderr).toContain(
    "all.yaml:3001: cannot decide ConfigMap/n1500: policy/main.rego:4: eval_conflict_error",
  );
  expect(result.exitCode).toBe(2);
});

describe("namespaces", () => {
  const namespace = (name, env) => ({
    apiVersion: "v1",
    kind: "Namespace",
    metadata: { name, labels: { env } },
  });
  const files = {
    "policy/all.yaml": yaml(
      template(
        "Where",
        'package where\nviolation[{"msg": msg}] { msg := concat(" ", [input.review.namespace, input.review.namespaceObject.metadata.labels.env]) }',
      ),
      constraint("Where", "prod", {
        match: { scope: "Namespaced", namespaceSelector: { matchLabels: { env: "prod" } } },
      }),
    ),
    "a.yaml": yaml(configMap("named"), configMap("bare", { namespace: undefined })),
    "z.yaml": yaml(namespace("shop", "prod"), namespace("default", "test")),
  };

  test("come from any checked file, even a later one", async () => {
    expect(verdicts(await policy(files, ["check", "--json", "a.yaml", "z.yaml"]))).toEqual([
      "named deny [prod] shop prod",
    ]);
  });

  test("come from --inventory, and --namespace places objects that name none", async () => {
    const result = await policy(files, ["check", "--json", "--inventory", "z.yaml", "-n", "shop", "a.yaml"]);
    expect(verdicts(result)).toEqual(["named deny [prod] shop prod", "bare deny [prod] shop prod"]);
  });

  test("are an error, once each, when a rule reads one that is missing", async () => {
    const reading = {
      "policy/env.rego":
        "package env\ndeny contains data.inventory.cluster.v1.Namespace[input.metadata.namespace].metadata.labels.env if true\n",
      "a.yaml": yaml(configMap("a"), configMap("b"), configMap("c", { namespace: "blog" })),
      "z.yaml": yaml(namespace("blog", "test")),
    };
    const result = await policy(reading, ["check", "--json", "a.yaml", "z.yaml"]);
    expect(JSON.parse(result.stdout).errors.map(({ message }) => message)).toEqual([
      'a.yaml:1: cannot decide ConfigMap/a: env reads Namespace "shop", which is not known',
    ]);
    expect(verdicts(result)).toEqual(["c deny [env] test"]);
    expect(result.exitCode).toBe(2);
  });

  test("are an error when a selector needs one that is missing", async () => {
    const { stderr, exitCode } = await policy(files, ["check", "a.yaml"]);
    expect(stderr).toContain(
      'a.yaml:1: cannot decide ConfigMap/named: a namespaceSelector needs the labels of Namespace "shop"',
    );
    expect(exitCode).toBe(2);
  });
});

describe("the scope of a kind", () => {
  const widget = (name, namespace) => ({
    apiVersion: "example.com/v1",
    kind: "Widget",
    metadata: { name, namespace },
  });
  const crd = (scope) => ({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "widgets.example.com" },
    spec: { group: "example.com", names: { kind: "Widget" }, scope },
  });
  const rule = (body, spec = {}) => ({
    "policy/rule.yaml": yaml(
      template(
        "Rule",
        `package rule\nviolation[{"msg": msg}] { input.review.kind.kind != "CustomResourceDefinition"; ${body} }`,
      ),
      constraint("Rule", "rule", spec),
    ),
  });
  const WHERE = 'msg := object.get(input.review.object.metadata, "namespace", "nowhere")';
  const IN_DEFAULT = 'input.review.namespace == "default"; msg := "not in default"';
  const check = (files, ...objects) => policy(files, ["check", "--json", "-"], { input: yaml(...objects) });

  test("comes from a CRD, even a later one", async () => {
    const objects = [widget("bare"), widget("named", "shop")];
    const namespaced = await check(rule(WHERE), ...objects, crd("Namespaced"));
    expect(verdicts(namespaced)).toEqual(["bare deny [rule] default", "named deny [rule] shop"]);
    expect(JSON.parse(namespaced.stdout).violations[0].namespace).toBe("default");
    expect(verdicts(await check(rule(WHERE), ...objects, crd("Cluster")))).toEqual([
      "bare deny [rule] nowhere",
      "named deny [rule] nowhere",
    ]);
  });

  test("comes from setup.yaml in the policy folder", async () => {
    const files = { ...rule(IN_DEFAULT), "policy/setup.yaml": yaml(crd("Namespaced")) };
    const result = await check(files, widget("bare"));
    expect(verdicts(result)).toEqual(["bare deny [rule] not in default"]);
    expect(result.exitCode).toBe(1);
  });

  test("is built in for a ClusterRole, which an excluded namespace does not shield", async () => {
    const role = {
      ...widget("admin", "shop"),
      apiVersion: "rbac.authorization.k8s.io/v1",
      kind: "ClusterRole",
    };
    const result = await check(rule(WHERE, { match: { excludedNamespaces: ["shop"] } }), role);
    expect(verdicts(result)).toEqual(["admin deny [rule] nowhere"]);
  });

  test.each([
    ["the rule", rule(IN_DEFAULT), "rule may deny this: not in default (if Widget is namespaced)"],
    ["the match", rule(WHERE, { match: { namespaces: ["shop"] } }), "nowhere (if Widget is cluster-scoped)"],
    [
      "a selector",
      rule('msg := "x"; false', { match: { namespaceSelector: { matchLabels: { env: "prod" } } } }),
      'if it is, a namespaceSelector needs the labels of Namespace "default"',
    ],
  ])("is an error when it is unknown and %s depends on it", async (_name, files, cause) => {
    const { stderr, exitCode } = await check(files, widget("bare"));
    expect(stderr).toContain(
      "<stdin>:1: cannot decide Widget/bare: it is not known whether Widget is namespaced",
    );
    expect(stderr).toContain(cause);
    expect(exitCode).toBe(2);
  });

  test("is an error for another object whose rule looks for it in the inventory", async () => {
    const files = rule('input.review.kind.kind == "ConfigMap"; data.inventory.namespace[_][_].Widget[msg]');
    const { errors } = JSON.parse((await check(files, configMap("a"), widget("bare"))).stdout);
    expect(errors.map(({ message }) => message)).toEqual([
      expect.stringMatching(/ConfigMap\/a: .* Widget is/),
    ]);
  });

  test("need not be known when the verdict is the same, or only a warning differs", async () => {
    const same = await check(rule(WHERE), widget("bare"));
    expect([verdicts(same), same.exitCode]).toEqual([["bare deny [rule] nowhere"], 1]);
    const warned = await check(rule(IN_DEFAULT, { enforcementAction: "warn" }), widget("bare"));
    expect(verdicts(warned)).toEqual(["bare warn [rule] not in default (if Widget is namespaced)"]);
    expect(warned.exitCode).toBe(0);
  });
});

describe.skipIf(lacks("conftest", "Install it from conda-forge or conftest.dev."))(
  "build/policies under conftest",
  () => {
    test("gives the same messages, and its unit tests pass", async () => {
      const examples = `${SHIPPED}/examples`;
      const theirs = await execa(
        "conftest",
        ["test", "--all-namespaces", "-o", "json", "-p", SHIPPED, examples],
        { reject: false },
      );
      const ours = await hooklab(["policy", "check", "--json", "-p", SHIPPED, examples]);
      const messages = JSON.parse(theirs.stdout).flatMap(({ failures = [] }) =>
        failures.map(({ msg }) => msg),
      );
      expect(messages).toHaveLength(3);
      expect(
        JSON.parse(ours.stdout)
          .violations.map(({ message }) => message)
          .sort(),
      ).toEqual(messages.sort());
      expect((await execa("conftest", ["verify", "-p", SHIPPED])).stdout).toMatch(/(\d+) tests, \1 passed/);
    });
  },
);

test("a file that is no manifest comes with the option that leaves it out", async () => {
  const { stderr, exitCode } = await policy({ "package.json": "{}" }, ["check", "--policy", SHIPPED, "."]);
  expect(stderr).toContain("--ignore package.json");
  expect(exitCode).toBe(2);
});
