import { createServer } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { configMap, constraint, policy, template, verdicts, yaml } from "./support.js";

const objects = yaml(configMap("plain"), configMap("owned", { labels: { owner: "ann" } }));
const check = (files, ...args) =>
  policy({ "in.yaml": objects, ...files }, ["check", "--json", "in.yaml", ...args]);
const UNOWNED = 'package main\ndeny contains "no owner" if not input.metadata.labels.owner\n';

describe("conftest policies", () => {
  test("Rego v0 and v1 load side by side, with deny, warn, violation and exceptions", async () => {
    const result = await check({
      "policy/old.rego":
        'package main\ncontains(list, item) { list[_] == item }\ndeny[msg] { contains(["plain"], input.metadata.name); msg := "v0" }\n',
      "policy/new.rego":
        '\ufeffpackage other # v1\r\nwarn_size contains "v1" if every key in ["owner"] { input.metadata.labels[key] }\r\n' +
        'violation_kind contains {"msg": input.kind} if true\r\nexception contains ["kind"] if input.metadata.name == "plain"\r\n',
      "policy/strict.REGO":
        "package strict\nimport rego.v1\ndeny_helper(x) := x\ndeny contains deny_helper(data.conftest.file.name) if input.metadata.labels\n",
    });
    expect(verdicts(result)).toEqual([
      "plain deny [main] v0",
      "owned warn [other] v1",
      "owned deny [other] ConfigMap",
      "owned deny [strict] in.yaml",
    ]);
  });

  test("template strings, data files and OPA's admission input work", async () => {
    const result = await check({
      "policy/main.rego":
        'package main\ndeny contains $"{input.request.operation} by {data.teams.boss}" if input.request.object.metadata.labels\n',
      "policy/teams/data.yaml": "boss: bo\n",
    });
    expect(verdicts(result)).toEqual(["owned deny [main] CREATE by bo"]);
  });

  test("the expressions of a template string are code, and its text is not", async () => {
    const result = await check({
      "policy/lib.rego": "package lib.core\nowner := input.review.object.metadata.labels.owner\n",
      "policy/main.rego":
        'package main\ndeny contains $"\\{ {concat("(", ["a", "b"])} #" if data.lib.words.on\n' +
        "warn contains $`{data.lib.core.owner}` if data.lib.words.on\n",
      "policy/words.rego": 'package lib.words\non if input.metadata.name == "owned"\n',
    });
    expect(verdicts(result)).toEqual(["owned deny [main] { a(b #", "owned warn [main] ann"]);
  });

  test("rules are found on a shared line, and their exceptions are named as in conftest", async () => {
    const result = await check({
      "policy/a.rego":
        'package a\nowned { input.metadata.labels } deny[data["conftest"].file.name] { owned }\n',
      "policy/b.rego": 'package b\ndeny_warn_x contains "no" if true\nexception contains ["x"] if true\n',
    });
    expect(verdicts(result)).toEqual(["owned deny [a] in.yaml"]);
  });

  test("data files merge at any depth, may hold a list, and may not disagree", async () => {
    const files = {
      "policy/a.rego":
        'package a\ndeny contains concat(" ", [data.app.a, data.app.b, data.app.names[0]]) if input.metadata.labels\n',
      "policy/app/data.yaml": "a: one\n",
      "policy/app/names/data.json": '["three"]',
      "policy/data.yaml": "app: {b: two}\n",
    };
    expect(verdicts(await check(files))).toEqual(["owned deny [a] one two three"]);
    const { stderr } = await check({ ...files, "policy/data.yaml": "app: {a: other}\n" });
    expect(stderr).toContain("policy/data.yaml:1: another data file also sets data.app.a");
  });

  test("data that nothing defines is pointed out", async () => {
    const { stderr } = await check({ "policy/a.rego": "package a\ndeny contains data.teams.boss if true\n" });
    expect(stderr).toContain("policy/a.rego: nothing defines data.teams.boss.");
  });

  const BOTH_TOOLS =
    "package lib.core\nresource := input.review.object if input.review\nresource := input if not input.review\n";

  test("a rule that takes the whole input gets the object, though its lib knows reviews", async () => {
    const result = await check({
      "policy/lib.rego": BOTH_TOOLS,
      "policy/a.rego":
        "package a\ndeny contains data.lib.core.resource.kind if { object := input; object.metadata.labels }\n",
    });
    expect(verdicts(result)).toEqual(["owned deny [a] ConfigMap"]);
  });

  test("rules for --combine are pointed out, and a stand-in for the inventory gives way", async () => {
    const result = await check({
      "policy/lib.rego": BOTH_TOOLS,
      "policy/all.rego":
        "package all\nimport data.lib.core\ndeny contains core.resource.kind if { some file in input; file[_].kind }\n",
      "policy/mock.rego": 'package inventory\nnamespace := {"shop": {"v1": {"ConfigMap": {"mock": {}}}}}\n',
      "policy/seen.rego":
        "package seen\ndeny contains name if { input.metadata.labels; data.inventory.namespace.shop.v1.ConfigMap[name] }\n",
    });
    expect(result.stderr).toContain("policy/all.rego: rules written for conftest's --combine");
    expect(verdicts(result)).toEqual(["owned deny [seen] owned", "owned deny [seen] plain"]);
  });

  test("a rule that is not a set still counts", async () => {
    const result = await check({
      "policy/a.rego": 'package a\ndeny if input.metadata.name == "plain"\n',
      "policy/b.rego": 'package b\ndeny[{"msg": msg}] if msg := input.metadata.labels.owner\n',
      "policy/c.rego": "package c\ndeny.owners contains input.metadata.labels.owner if true\n",
    });
    expect(verdicts(result)).toEqual([
      "plain deny [a] the rule `deny` is true",
      "owned deny [b] ann",
      "owned deny [c] ann",
    ]);
  });
});

describe("konstraint policies", () => {
  const source = (custom, body) =>
    `# METADATA\n# custom:\n#   ${custom}\npackage main\nviolation contains {"msg": msg} if { ${body} }\n`;

  test("each folder is a policy with its own METADATA, even in one package", async () => {
    const result = await check({
      "policy/by-label/src.rego": source(
        "matchers: {labelSelector: {matchLabels: {owner: ann}}}",
        "msg := input.review.name",
      ),
      "policy/by-label/src_test.rego": 'package main\nviolation contains {"msg": "from a test"} if true\n',
      "policy/gentle/src.rego": source("enforcement: dryrun", "msg := input.review.kind.kind"),
    });
    expect(verdicts(result)).toEqual([
      "plain dryrun [gentle] ConfigMap",
      "owned deny [by-label] owned",
      "owned dryrun [gentle] ConfigMap",
    ]);
  });

  test("parameters come from a Constraint, else from their defaults", async () => {
    const files = {
      "policy/banned-name/src.rego": source(
        "parameters: {name: {type: string, default: plain}}",
        "msg := input.review.name; msg == input.parameters.name",
      ),
    };
    expect(verdicts(await check(files))).toEqual(["plain deny [banned-name] plain"]);
    files["policy/use.yml"] = yaml(constraint("BannedName", "not-owned", { parameters: { name: "owned" } }));
    expect(verdicts(await check(files))).toEqual(["owned deny [not-owned] owned"]);
  });
});

describe("Gatekeeper templates", () => {
  const saying = (kind, word) =>
    template(
      kind,
      'package same\nimport data.lib.words\nviolation[{"msg": msg}] { msg := sprintf("%s %v", [words.word, input.parameters]) }',
      {
        libs: [`package lib.words\nword := "${word}"`],
        schema: { size: { type: "integer", default: 3 }, name: { type: "string" } },
      },
    );
  const onPlain = { match: { name: "plain" } };

  test("keep their own packages and libs, and apply defaults and enforcement", async () => {
    const scoped = (action, name) => ({ action, enforcementPoints: [{ name }] });
    const result = await check({
      "policy/templates.yaml": yaml(
        saying("First", "one"),
        saying("Second", "two"),
        saying("Unused", "three"),
      ),
      "policy/sample.yaml": "not: [even, valid",
      "policy/constraints.yaml": yaml(
        constraint("First", "a", { ...onPlain, parameters: { name: "x" } }),
        constraint("Second", "b", { ...onPlain, enforcementAction: "warn" }),
        constraint("Second", "c", {
          ...onPlain,
          enforcementAction: "scoped",
          scopedEnforcementActions: [scoped("deny", "audit.gatekeeper.sh"), scoped("dryrun", "*")],
        }),
        constraint("Second", "d", {
          enforcementAction: "scoped",
          scopedEnforcementActions: [scoped("deny", "validation.gatekeeper.sh")],
        }),
      ),
    });
    expect(verdicts(result)).toEqual([
      'plain deny [a] one {"name": "x", "size": 3}',
      "plain warn [b] two {}",
      "plain dryrun [c] two {}",
    ]);
    expect(result.stderr).toBe("policy/templates.yaml: Unused has no Constraint, so it is not run.");
  });

  const celOnly = template("OnlyCel");
  celOnly.spec.targets[0].code = [{ engine: "K8sNativeValidation", source: { validations: [] } }];
  const brokenTemplate =
    "apiVersion: templates.gatekeeper.sh/v1\nkind: ConstraintTemplate\nspec:\n  crd: {spec: {names: {kind: First}}}\n" +
    '  targets:\n  - rego: |\n      package first\n\n      violation[{"msg": msg}] { nope(msg) }\n---\n';
  const using = (spec) => ({ "policy/a.yaml": yaml(saying("First", "one"), constraint("First", "a", spec)) });

  test.each([
    ["no folder", {}, "policy: no such policy folder"],
    ["only a lib", { "policy/lib.rego": "package lib.a\nx := 1\n" }, "policy: no policy found"],
    [
      "no Constraint",
      { "policy/a.yaml": yaml(saying("First", "one")) },
      "no ConstraintTemplate has a Constraint",
    ],
    [
      "no template",
      { "policy/a.rego": UNOWNED, "policy/a.yaml": yaml(constraint("Gone", "a")) },
      "policy/a.yaml:1: no ConstraintTemplate or policy defines the kind Gone",
    ],
    [
      "CEL only",
      { "policy/a.yaml": yaml(celOnly) },
      "ConstraintTemplate onlycel (OnlyCel) has only CEL and no Rego",
    ],
    [
      "a misspelt matcher",
      using({ match: { namespace: ["a"] } }),
      "policy/a.yaml:3: `spec.match.namespace` is not one of the fields",
    ],
    [
      "a wrong parameter",
      using({ parameters: { size: "big" } }),
      "`spec.parameters.size` must be of type integer",
    ],
    [
      "a misspelt parameter",
      using({ parameters: { sise: 1 } }),
      "`spec.parameters.sise` is not a field: did you mean `size`?",
    ],
    [
      "a misspelt API group",
      {
        "policy/a.rego": UNOWNED,
        "policy/a.yaml": yaml({ ...constraint("A", "a"), apiVersion: "constraint.gatekeeper.sh/v1beta1" }),
      },
      "policy/a.yaml:1: Gatekeeper has no API group constraint.gatekeeper.sh",
    ],
    [
      "a misspelt METADATA field",
      { "policy/a.rego": `# METADATA\n# custom:\n#   enforcment: warn\n${UNOWNED}` },
      "did you mean `enforcement`?",
    ],
    ["a wrong action", using({ enforcementAction: "block" }), "must be one of deny, warn, dryrun"],
    [
      "a syntax error",
      { "policy/a.rego": "package a\n\ndeny contains x if { x := }\n" },
      "error: policy/a.rego:3: rego_parse_error",
    ],
    [
      "an error in a template",
      { "policy/a.yaml": brokenTemplate + yaml(constraint("First", "a")) },
      "error: policy/a.yaml:9: rego_type_error: undefined function nope",
    ],
    [
      "bad METADATA",
      { "policy/a.rego": `# METADATA\n# title: a\n#   b: c\n${UNOWNED}` },
      "policy/a.rego:3: not valid YAML",
    ],
  ])("a folder with %s is an error", async (_name, files, message) => {
    const { exitCode, stderr } = await check(files);
    expect(stderr).toContain(message);
    expect(exitCode).toBe(2);
  });
});

describe("what a policy can reach", () => {
  test.each(["http.send", 'http["send"]'])("%s needs --allow-network", async (call) => {
    let requests = 0;
    const server = createServer((_request, response) => response.end(`hello ${++requests}`));
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => server.close());
    const request = `{"method": "GET", "url": "http://127.0.0.1:${server.address().port}"}`;
    const files = {
      "policy/a.rego": `package a\ndeny contains ${call}(${request}).raw_body if input.metadata.labels\n`,
    };

    const refused = await check(files);
    expect(refused.stderr).toContain("policy/a.rego:2: http.send can reach the network");
    expect([refused.exitCode, requests]).toEqual([2, 0]);
    expect(verdicts(await check(files, "--allow-network"))).toEqual(["owned deny [a] hello 1"]);
  });

  test("a mention of http.send is no call, and the environment is hidden", async () => {
    const files = {
      "in.yaml": objects,
      "policy/a.rego": "package a\n# no http.send here\ndeny contains opa.runtime().env.CI_TOKEN if true\n",
    };
    const { stdout } = await policy(files, ["check", "in.yaml"], { env: { CI_TOKEN: "secret" } });
    expect(stdout).toBe("2 objects in 1 file: no violations");
  });
});
