import { expect, test } from "vitest";
import { packageFile } from "../../lab/system/package-files.js";
import { folderWith, hooklab } from "../support/cli.js";
import { yaml } from "./support.js";

const [typescript, rego, cel] = ["", "-rego", "-cel"].map((suffix) =>
  packageFile("build", `memory-limit${suffix}`),
);
const compare = (args, files = {}) =>
  hooklab(["compare", "--rounds", "2", ...args], { cwd: folderWith(files) });

test("the memory-limit rule decides alike in TypeScript and CEL", async () => {
  const { stdout, exitCode } = await compare([typescript, cel, "--json"]);
  const { implementations, results, disagreements } = JSON.parse(stdout);
  expect(implementations).toMatchObject([
    { language: "TypeScript", requests: 6 },
    { language: "CEL", requests: 6 },
  ]);
  expect(results.map(({ name, answers }) => `${name} ${answers.map(({ verdict }) => verdict)}`)).toEqual([
    "elsewhere allowed,allowed",
    "nolimit denied,denied",
    "withlimit allowed,allowed",
  ]);
  expect([disagreements, exitCode]).toEqual([0, 0]);
});

test("a disagreement is shown, after the first implementation is out of effect", async () => {
  const pod = (name, namespace, spec) => ({
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name, namespace },
    spec,
  });
  const limited = { name: "app", image: "nginx", resources: { limits: { memory: "64Mi" } } };
  const files = {
    "forgetful/main.rego":
      'package main\ndeny contains "no limit" if { some c in input.spec.containers; not c.resources.limits.memory }\n',
    "pods.yaml": yaml(
      { apiVersion: "v1", kind: "Namespace", metadata: { name: "school", labels: { academy: "yes" } } },
      pod("init", "school", { containers: [limited], initContainers: [{ name: "migrate", image: "nginx" }] }),
      pod("fine", "undeclared", { containers: [limited] }),
    ),
  };
  const { stdout, exitCode } = await compare([cel, "forgetful", "pods.yaml"], files);
  expect(stdout).toMatch(
    /^pods.yaml:3 {2}Pod school\/init {2}disagree\n {2}A {2}denied .*"migrate" has no memory limit\n {2}B {2}allowed\n/,
  );
  expect(stdout).toContain("3 objects: 1 disagreement");
  expect(exitCode).toBe(1);
});

test("the Rego form denies the same example, and its unit tests pass", async () => {
  const { stdout } = await hooklab(
    [
      "policy",
      "check",
      "--json",
      "-p",
      rego,
      "--inventory",
      "-",
      `${rego}/setup.yaml`,
      `${typescript}/examples`,
    ],
    {
      input: yaml({ apiVersion: "v1", kind: "Namespace", metadata: { name: "default" } }),
    },
  );
  expect(JSON.parse(stdout)).toMatchObject({
    errors: [],
    violations: [{ name: "nolimit", message: 'container "app" has no memory limit' }],
  });
  expect((await hooklab(["policy", "test", rego])).stdout).toBe("2 passed, 0 failed");
});

test.each([
  ["notes", { "notes/a.txt": "" }, "notes holds no implementation."],
  [
    "a.yaml",
    { "a.yaml": "apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicy\n" },
    "a.yaml:1: this policy has no binding",
  ],
  [cel, {}, "There is no manifest to compare on."],
])("refuses case %# before it starts a cluster", async (path, files, message) => {
  const { stderr, exitCode } = await compare([cel, path], files);
  expect(stderr).toContain(message);
  expect(exitCode).toBe(2);
});
