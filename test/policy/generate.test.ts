import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { marked } from "marked";
import { describe, expect, test } from "vitest";
import { parseManifests } from "../../lab/manifests/parse.js";
import { folderWith, hooklab, save } from "../support/cli.js";
import { configMap, policy, SHIPPED, verdicts, yaml } from "./support.js";

const objectsIn = (text) => parseManifests(text, "out").map(({ object }) => object);
const source = (custom, message = "no") =>
  `# METADATA\n# custom: {${custom}}\npackage p\nimport rego.v1\nviolation contains {"msg": "${message}"} if input.review.object\n`;

describe("generated objects, loaded back, decide as their source did", () => {
  async function expectRoundTrip(files, folder, manifests, count) {
    const cwd = folderWith(files);
    await hooklab(["policy", "generate", folder, "--output", "out"], { cwd });
    const check = async (from) =>
      verdicts(await hooklab(["policy", "check", "--json", "-p", from, manifests], { cwd })).sort();
    const expected = await check(folder);
    expect(expected).toHaveLength(count);
    expect(await check("out")).toEqual(expected);
  }

  test("for build/policies", () => expectRoundTrip({}, SHIPPED, SHIPPED, 5));

  test("for conftest policies, with helpers, warnings and exceptions", () =>
    expectRoundTrip(
      {
        "policy/a.rego":
          'package main\nimport data.kube\ndeny_name[msg] { msg := kube.name }\nexception[["name"]] { kube.name == "b" }\n',
        "policy/b.rego": 'package main\nwarn contains {"msg": input.kind} if data.kube.name in {"b"}\n',
        "policy/kube.rego": "package kube\nname := input.metadata.name\n",
        "in.yaml": yaml(configMap("a"), configMap("b")),
      },
      "policy",
      "in.yaml",
      2,
    ));

  test("for rules that are no sets of messages", () =>
    expectRoundTrip(
      {
        "policy/a.rego": `package main
is_a if input.metadata.name == "a"
deny_keyed["keyed"] if is_a
deny_object[{"msg": "object"}] if is_a
default deny_flag := false
deny_flag if is_a
deny_text := "text" if is_a
deny_nested.names contains "nested" if is_a
deny_bare contains {"reason": "bare"} if is_a
`,
        "in.yaml": yaml(configMap("a"), configMap("b")),
      },
      "policy",
      "in.yaml",
      6,
    ));
});

test("a template holds only the libs that it uses, in Rego that Gatekeeper accepts", async () => {
  const { stdout } = await policy({}, ["generate", SHIPPED]);
  expect(stdout).toContain("      rego: |\n        package container_limits\n");
  const objects = objectsIn(stdout);
  const { spec } = objects.find(({ metadata }) => metadata.name === "uniqueingresshost");
  expect(spec.crd.spec.names.kind).toBe("UniqueIngressHost");
  expect(spec.targets[0].libs).toEqual([
    expect.stringContaining("package lib.core\nimport future.keywords.if\n"),
  ]);
  expect(objects.find(({ kind }) => kind === "RequiredLabels").spec).toMatchObject({
    enforcementAction: "deny",
    match: { excludedNamespaces: ["kube-system"] },
    parameters: { labels: ["app", "team"] },
  });
});

test("--dryrun, the skip flags and unset parameters decide which Constraints there are", async () => {
  const files = {
    "policy/full/src.rego": source("labels: {team: shop}"),
    "policy/hidden/src.rego": source("skipTemplate: true"),
    "policy/open/src.rego": source("parameters: {size: {type: integer}}"),
    "policy/unbound/src.rego": source("skipConstraint: true"),
  };
  const { stdout, stderr } = await policy(files, ["generate", "--dryrun"]);
  expect(stdout).not.toContain("rego.v1");
  expect(objectsIn(stdout).map(({ kind, metadata }) => `${kind} ${metadata.name}`)).toEqual([
    "ConstraintTemplate full",
    "ConstraintTemplate open",
    "ConstraintTemplate unbound",
    "Full full",
  ]);
  expect(objectsIn(stdout)[3]).toMatchObject({
    metadata: { labels: { team: "shop" } },
    spec: { enforcementAction: "dryrun" },
  });
  expect(stderr).toContain("open: no Constraint is written");
  expect((await policy(files, ["generate", "--partial-constraints"])).stdout).toContain(
    "kind: Open\nmetadata:",
  );
});

test("a folder of output is stable, gives way to its source, and loses no file of the user's", async () => {
  const cwd = folderWith({
    "policy/a/src.rego": source(""),
    "policy/b/src.rego": source(""),
    "in.yaml": yaml(configMap("x")),
  });
  const run = (...args) => hooklab(["policy", ...args], { cwd });
  const out = join(cwd, "out");
  const contents = () => readdirSync(out).map((name) => readFileSync(join(out, name), "utf8"));
  await run("generate", "-o", out);
  const first = contents();
  await run("generate", "-o", out);
  expect(contents()).toEqual(first);

  save(join(cwd, "policy/a/src.rego"), source("enforcement: warn", "edited"));
  save(join(cwd, "policy/out/stray.yaml"), first.join("---\n"));
  expect(verdicts(await run("check", "--json", "in.yaml"))).toEqual(["x warn [a] edited", "x deny [b] no"]);
  rmSync(join(cwd, "policy/out"), { recursive: true });
  rmSync(join(cwd, "policy/b"), { recursive: true });
  expect((await run("generate", "-o", out)).stderr).toContain("template_b.yaml is for a policy that is gone");
  save(join(out, "template_mine.yaml"), "# mine\n");
  await run("generate", "-o", out, "--prune");
  expect(readdirSync(out)).toEqual(["constraint_a_a.yaml", "template_a.yaml", "template_mine.yaml"]);

  const refused = await run("generate", "-o", "in.yaml");
  expect(refused.stderr).toContain("in.yaml exists, and this command did not write it.");
  expect(readFileSync(join(cwd, "in.yaml"), "utf8")).toBe(yaml(configMap("x")));
});

test.each([
  ["does not compile", "deny contains nope(1) if true", "policy/a.rego:2: rego_type_error"],
  ["reads other data", "deny contains data.teams.boss if true", "Gatekeeper has no data.teams.boss"],
])("a policy that %s is refused", async (_name, rule, message) => {
  const { stderr, exitCode } = await policy({ "policy/a.rego": `package a\n${rule}\n` }, ["generate"]);
  expect(stderr).toContain(message);
  expect(exitCode).toBe(2);
});

describe("policy docs", () => {
  test("describes each policy, what it applies to and its parameters", async () => {
    const { stdout } = await policy({}, ["docs", SHIPPED]);
    expect(stdout).toContain(
      "| [required-labels](#required-labels) | Workloads carry the required labels | deny |",
    );
    expect(stdout).toContain("| unique-ingress-host | deny | `networking.k8s.io/Ingress` |");
    expect(stdout).toContain(
      '| `labels` | array of string | `["app","team"]` | The keys that every workload needs. |',
    );
    expect(stdout).toContain("```rego\npackage container_limits");
  });

  test("keeps the author's text out of the page's structure", async () => {
    const rego =
      '# METADATA\n# title: a | <b>\n# description: <script>\npackage a\n# ```\ndeny contains "<i>" if true\n';
    const html = marked((await policy({ "policy/a.rego": rego }, ["docs"])).stdout);
    expect(html).toContain("<td>a | &lt;b&gt;</td>");
    expect(html).not.toMatch(/<(b|i|script)>/);
  });
});
