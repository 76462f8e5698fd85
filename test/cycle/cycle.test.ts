import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { formatHistogram } from "../../lab/cycle/report.js";
import { packageFile } from "../../lab/system/package-files.js";
import { MANIFESTS, server } from "../external/support.js";
import { ESM, webhook } from "../runner/support.js";
import { folderWith, hooklab } from "../support/cli.js";

const QUICK = ["--saves", "2", "--pause", "1ms"];

async function cycle(cwd: string, ...args: string[]) {
  const before = readdirSync(cwd, { recursive: true });
  const { stdout, stderr, exitCode } = await hooklab(["cycle", ...QUICK, "--json", ...args], { cwd });
  expect([exitCode, stderr]).toEqual([0, ""]);
  expect(readdirSync(cwd, { recursive: true })).toEqual(before);
  const report = JSON.parse(stdout);
  expect(report.samples).toHaveLength(2);
  for (const { notice, load, roundTrip, total } of report.samples) {
    expect(load).toBeGreaterThan(0);
    expect(notice + load + roundTrip).toBeCloseTo(total);
  }
  return report;
}

test("times a webhook with no examples and an import from outside its folder, beside tsx watch", async () => {
  const source = webhook("return deny(word);", 'import { word } from "../common/word.js";');
  const cwd = folderWith({
    ...ESM,
    "my hook/webhook.ts": source,
    "common/word.ts": 'export const word = "no";',
  });
  const { stdout, exitCode } = await hooklab(["cycle", "my hook", ...QUICK, "--compare"], { cwd });
  expect(exitCode).toBe(0);
  expect(stdout).toContain("2 saves of a copy of my hook/webhook.ts");
  for (const row of ["save to decision", "  notice", "  load", "  round trip", "tsx watch"]) {
    expect(stdout).toMatch(new RegExp(`^${row}( +[\\d.]+ m?s){3}$`, "m"));
  }
  expect(readFileSync(join(cwd, "my hook/webhook.ts"), "utf8")).toBe(source);
});

test.each([
  ["templates/authenticating", "TokenReview"],
  ["build/team-access", "SubjectAccessReview"],
  ["build/crd-conversion", "Backend database"],
])("times %s through a %s", async (example, request) => {
  expect(await cycle(folderWith(), packageFile(example))).toMatchObject({ request });
});

test("edits the message of a program in any language, and compares even one that speaks HTTP", async () => {
  const source = server("this pod is unwelcome", { plain: true });
  const cwd = folderWith({
    "server.cjs": source,
    "manifests.yaml": MANIFESTS.replace("    rules:", "    sideEffects: None\n    rules:"),
    "examples/web.yaml":
      "{ apiVersion: v1, kind: Pod, metadata: { name: web }, spec: { containers: [{ name: a, image: a }] } }",
  });
  const report = await cycle(
    cwd,
    "--exec",
    "node server.cjs",
    "--config",
    "manifests.yaml",
    "--plain",
    "--compare",
  );
  expect(report.compare).toMatchObject({
    name: "restart by hand",
    samples: [expect.any(Number), expect.any(Number)],
  });
  expect(report).toMatchObject({ file: "server.cjs", request: "Pod web" });
  expect(readFileSync(join(cwd, "server.cjs"), "utf8")).toBe(source);
});

test("times a program that authenticates by a token that it accepts", async () => {
  const cwd = folderWith({
    "server.cjs": `require("node:http").createServer(async (request, response) => {
  const { spec } = await require("node:stream/consumers").json(request);
  const user = { username: "someone" };
  response.setHeader("content-type", "application/json");
  response.end(JSON.stringify({ status: spec.token === "good-one" ? { authenticated: true, user } : {} }));
}).listen(process.env.PORT, "127.0.0.1");`,
    hook: "{ clusters: [{ name: a, cluster: { server: 'https://a.example.com' } }], contexts: [{ name: a, context: { cluster: a } }], current-context: a }",
    "examples/good.yaml":
      "{ apiVersion: authentication.k8s.io/v1, kind: TokenReview, spec: { token: good-one } }",
  });
  const args = ["--exec", "node server.cjs", "--plain", "--authentication-webhook", "hook"];
  expect(await cycle(cwd, ...args)).toMatchObject({ file: "server.cjs", request: "TokenReview" });
});

test("does not take the error of an edit that breaks the program for a decision", async () => {
  const guard = `const key = "team label";
if (key.length !== 10) process.on("request", () => { throw new Error(key); });
`;
  const source = server("", { plain: true })
    .replace("  const facts", '  process.emit("request");\n$&')
    .replace('?? ""', "?? key");
  const cwd = folderWith({
    "server.cjs": guard + source,
    "manifests.yaml": MANIFESTS,
    "examples/web.yaml":
      "{ apiVersion: v1, kind: Pod, metadata: { name: web }, spec: { containers: [{ name: a, image: a }] } }",
  });
  const args = ["cycle", ...QUICK, "--exec", "node server.cjs", "--plain", "--config", "manifests.yaml"];
  expect(await hooklab(args, { cwd })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("Found no text in the code"),
  });
});

test("times a policy that denies no example by adding a rule to the copy", async () => {
  const cwd = folderWith({
    "policy/main.rego": 'package main\n\ndeny contains "never" if input.kind == "Nothing"\n',
  });
  expect(await cycle(cwd, "--policy", "policy")).toMatchObject({ file: "policy/hooklab-cycle.rego" });
});

describe("refuses", () => {
  test.each([
    [[], "There is no webhook.ts"],
    [["broken.ts"], /^error: \/[^ ]*t-\w+\/broken\.ts:1: Unexpected ";"/],
    [["broken.ts", "--edit", "../x.ts"], "is not a file in the webhook's folder"],
    [
      ["--upstream", "https://127.0.0.1:1", "--compare"],
      "times your own saves of that server, so it cannot take --compare",
    ],
    [["--policy", ".", "--compare"], "a folder of Rego is not one"],
    [["--exec", "true"], "--exec needs --config"],
    [["--plain"], "--plain has no effect without --exec"],
  ])("%j", async (args, message) => {
    const { stderr, exitCode } = await hooklab(["cycle", ...args], {
      cwd: folderWith({ "broken.ts": "const a = ;" }),
    });
    expect(exitCode).toBe(2);
    expect(stderr).toMatch(message);
    expect(stderr).not.toContain("/copy/");
  });
});

test("the histogram counts every sample once", () => {
  expect(formatHistogram([10, 10, 11, 40]).split("\n")).toEqual([
    "10–18 ms  ███ 3",
    "18–25 ms",
    "25–33 ms",
    "33–40 ms  █ 1",
  ]);
  expect(formatHistogram([5, 5])).toBe("5.0–5.0 ms  ██ 2");
});
