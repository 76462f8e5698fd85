import { expect, test } from "vitest";
import { configMap, constraint, policy, SHIPPED, template, yaml } from "./support.js";

test("the unit tests of build/policies pass", async () => {
  const { stdout, exitCode } = await policy({}, ["test", SHIPPED]);
  expect([stdout, exitCode]).toEqual(["14 passed, 0 failed", 0]);
});

test("a failing unit test is shown with its place and what it printed", async () => {
  const files = {
    "policy/a/src.rego": 'package a\ndeny contains "no" if input.bad\n',
    "policy/a/src_test.rego":
      'package a\ntest_good { deny["no"] with input as parse_config("yaml", "bad: true") }\n' +
      'test_bad { print("seen", deny); deny["no"] }\ntodo_test_later { true }\n',
  };
  const { stdout, exitCode } = await policy(files, ["test"]);
  expect(stdout.split("\n")).toEqual([
    "FAIL  policy/a/src_test.rego:3  test_bad",
    "      the rule is false or undefined",
    "      seen set()",
    "",
    "1 passed, 1 failed, 1 skipped",
  ]);
  expect(exitCode).toBe(1);
  expect((await policy(files, ["test", "-o", "junit"])).stdout).toContain(
    'tests="3" failures="1" errors="0" skipped="1"',
  );
});

test("conftest's parse_config and parse_config_file give a list for several documents", async () => {
  const files = {
    "policy/a/one.yaml": "a: 1\n",
    "policy/a/two.yaml": "a: 1\n---\na: 2\n",
    "policy/a/a_test.rego": `package a
# parse_config_file("gone.yaml")
test_file if parse_config_file("one.yaml") == {"a": 1}
test_both if parse_config_file("two.yaml") == parse_config("yaml", "a: 1\\n---\\na: 2")
test_other_parser if parse_config("dockerfile", "FROM scratch")
`,
  };
  const { tests } = JSON.parse((await policy(files, ["test", "--json"])).stdout);
  expect(tests.map(({ line, outcome }) => `${line} ${outcome}`)).toEqual([
    "3 passed",
    "4 passed",
    "5 failed",
  ]);
});

test.each([
  [
    "a missing file",
    'package a\n\ntest_a if parse_config_file("b.yaml")\n',
    "policy/a_test.rego:3: policy/b.yaml: no such file",
  ],
  ["no tests", "package a\nx := 1\n", "No tests in policy."],
  ["a compile error", "package a\n\ntest_a if nope(1)\n", "error: policy/a_test.rego:3: rego_type_error"],
])("%s is an error", async (_name, rego, message) => {
  const { stderr, exitCode } = await policy({ "policy/a_test.rego": rego }, ["test"]);
  expect(stderr).toContain(message);
  expect(exitCode).toBe(2);
});

test("gator suites run with inventory, reviews and every form of assertion", async () => {
  const rego = `package taken
violation[{"msg": "Name is taken"}] { data.inventory.namespace[_].v1.ConfigMap[input.review.object.metadata.name] }
violation[{"msg": "no deletes"}] { input.review.operation == "DELETE"; input.review.object.data }`;
  const files = {
    "policy/template.yaml": yaml(template("Taken", rego, { schema: { size: { type: "integer" } } })),
    "policy/constraint.yaml": yaml(constraint("Taken", "taken", { match: { namespaces: ["shop"] } })),
    "policy/invalid.yaml": yaml(constraint("Taken", "taken", { parameters: { size: "big" } })),
    "policy/a.yaml": yaml(configMap("a")),
    "policy/elsewhere.yaml": yaml(configMap("a", { namespace: "blog" })),
    "policy/delete.yaml": yaml({
      apiVersion: "admission.k8s.io/v1",
      kind: "AdmissionReview",
      request: { operation: "DELETE", oldObject: configMap("a") },
    }),
    "policy/suite.yaml": `kind: Suite
apiVersion: test.gatekeeper.sh/v1alpha1
tests:
- name: taken
  template: template.yaml
  constraint: constraint.yaml
  cases:
  - {name: clash, object: a.yaml, inventory: [elsewhere.yaml], assertions: [{violations: yes}, {message: "(?i)^name", violations: 1}]}
  - {name: alone, object: a.yaml, assertions: [{violations: "no"}]}
  - {name: unmatched, object: elsewhere.yaml, inventory: [a.yaml], assertions: [{violations: no}]}
  - {name: delete, object: delete.yaml, assertions: [{message: deletes}]}
  - {name: wrong, object: delete.yaml, assertions: [{violations: 2}]}
  - {name: lost, object: gone.yaml, assertions: [{violations: no}]}
  - {name: later, skip: true, object: a.yaml, assertions: [{}]}
- {name: refused, template: template.yaml, constraint: invalid.yaml, invalid: true}
`,
  };
  const { stdout, exitCode } = await policy(files, ["test", "--json"]);
  expect(JSON.parse(stdout).tests.map(({ name, outcome, message }) => [name, message ?? outcome])).toEqual([
    ["taken/clash", "passed"],
    ["taken/alone", "passed"],
    ["taken/unmatched", "passed"],
    ["taken/delete", "passed"],
    ["taken/wrong", "expected 2 violations, but got 1\n- no deletes"],
    ["taken/lost", "policy/gone.yaml: no such file or folder"],
    ["taken/later", "skipped"],
    ["refused", "passed"],
  ]);
  expect(exitCode).toBe(1);
});

test.each(["policy/a", "./policy/a/src_test.rego"])(
  "%s is tested alone, with the folder's libs and data",
  async (path) => {
    const files = {
      "policy/lib/sizes.rego": "package lib.sizes\nlarge(n) if n > data.limits.size\n",
      "policy/limits/data.yaml": "size: 3\n",
      "policy/a/src.rego": 'package a\ndeny contains "large" if data.lib.sizes.large(input.size)\n',
      "policy/a/src_test.rego": 'package a\ntest_large if deny["large"] with input.size as 4\n',
      "policy/b/src_test.rego": "package b\ntest_other if false\n",
    };
    const { stdout, exitCode } = await policy(files, ["test", path]);
    expect([stdout, exitCode]).toEqual(["1 passed, 0 failed", 0]);
  },
);

test("with no policy folder, the error says how to name one", async () => {
  expect((await policy({}, ["test"])).stderr).toMatch(/no such policy folder\n.*--policy/);
});

test.each([
  ["kind: suite\ntests: []", "must have `kind: Suite`"],
  ["kind: Suite\ntest: []", "did you mean `tests`?"],
  ["kind: Suite\ntests: [{template: t.yaml, constraint: c.yaml, case: []}]", "did you mean `cases`?"],
])("a suite with %j is not passed over while other tests pass", async (text, message) => {
  const files = {
    "policy/a_test.rego": "package a\ntest_a if true\n",
    "policy/suite.yaml": `apiVersion: test.gatekeeper.sh/v1alpha1\n${text}\n`,
  };
  const { stderr, exitCode } = await policy(files, ["test"]);
  expect(stderr).toContain(message);
  expect(exitCode).toBe(2);
});
