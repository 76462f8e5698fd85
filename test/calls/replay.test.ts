import { describe, expect, test } from "vitest";
import { answerJson } from "../../lab/authoring/answer.js";
import { allow, authenticating, converting, deny, mutating, validating } from "../../lab/authoring/index.js";
import { formatFixture } from "../../lab/calls/fixture.js";
import { replayCall, replayCalls } from "../../lab/calls/replay.js";
import { packageFile } from "../../lab/system/package-files.js";
import { admissionReview, conversionReview, tokenReview } from "../../lab/testing/index.js";
import { folderWith, hooklab } from "../support/cli.js";
import { jsonLines, logOf, pod, recorded } from "./support.js";

const name = "test.academy.local";
const mutator = (handle, more = {}) => mutating({ name, resources: ["pods"], handle, ...more });
const setting = (fields) => mutator(({ object }) => void Object.assign(object, fields));
const serving = (hook) => [
  { hooks: [hook], call: async ({ body }) => ({ status: 200, ...(await answerJson(hook, body)) }) },
];
const review = admissionReview({ object: pod("web") });

describe("a replayed call", () => {
  test.each([
    ["same", setting({ a: 1, b: 2 }), setting({ b: 2, a: 1 })],
    ["changed", setting({ a: 1 }), setting({ a: 2 })],
    ["changed", setting({ a: 1 }), setting({})],
    ["changed", setting({}), mutator(() => deny("no"))],
    ["reworded", mutator(() => deny("no")), mutator(() => deny("never"))],
    ["changed", mutator(() => deny("no")), mutator(({ object }) => object.no.such)],
    ["reworded", setting({}), mutator(() => allow({ warnings: ["new"] }))],
    ["same", setting({ password: "injected-1" }), setting({ password: "injected-1" })],
    ["changed", setting({ password: "injected-1", a: 1 }), setting({ password: "injected-1", a: 2 })],
    ["same", setting({}), mutator(() => {}, { name: "renamed.academy.local", path: `/${name}` })],
    ["skipped", setting({}), validating({ name, resources: ["pods"], handle: () => allow() })],
  ])("is %s: %#", async (result, then, now) => {
    expect(await replayCall(await recorded(then, review), serving(now))).toMatchObject({ result });
  });

  test("is changed when a converted object is", async () => {
    const converter = (size) =>
      converting({ name, crd: name, handle: ({ object }) => ({ ...object, size }) });
    const call = await recorded(converter(1), conversionReview({ apiVersion: "a.b/v1", kind: "W" }, "v2"));
    expect((await replayCall(call, serving(converter(1)))).result).toBe("same");
    expect((await replayCall(call, serving(converter(2)))).result).toBe("changed");
  });

  test("is skipped if a fault met it", async () => {
    const call = await recorded(setting({}), review, { fault: "hang" });
    expect(await replayCall(call, serving(setting({ a: 1 })))).toMatchObject({ result: "skipped" });
  });

  test("is skipped if the program was down at the time", async () => {
    const call = await recorded(setting({}), review, { status: 502, failure: { message: "down" } });
    expect(await replayCall(call, serving(setting({})))).toMatchObject({ result: "skipped" });
  });

  test("never sends a placeholder for a token", async () => {
    const seen = [];
    const hook = authenticating({ name, handle: ({ token }) => seen.push(token) && deny("no") });
    const call = await recorded(hook, tokenReview("real-token"));
    expect(await replayCall(call, serving(hook))).toMatchObject({
      result: "unreliable",
      reason: "the token was not recorded",
    });
    expect(seen).toEqual(["real-token"]);
  });

  test("is a dry run for a hook with side effects", async () => {
    const seen = [];
    const hook = mutator(({ dryRun }) => void seen.push(dryRun), { sideEffects: "NoneOnDryRun" });
    await replayCall(await recorded(hook, review), serving(hook));
    expect(seen).toEqual([false, true]);
  });

  test("fails when today's code never answers", async () => {
    const hung = mutator(() => new Promise(() => {}), { timeoutSeconds: 1 });
    expect((await replayCall(await recorded(setting({}), review), serving(hung))).now).toMatchObject({
      decision: "failed",
      message: "no answer within 1 s",
    });
  });
});

test("replay reads only a little ahead of its results, and keeps their order", async () => {
  const hook = setting({});
  const call = await recorded(hook, review);
  let read = 0;
  async function* log() {
    while (read < 2000) yield { ...call, id: ++read };
  }
  let done = 0;
  for await (const replayed of replayCalls(log(), serving(hook))) {
    expect(replayed.call.id).toBe(++done);
    expect(read - done).toBeLessThan(300);
  }
  expect(done).toBe(2000);
});

describe("a hook of another name and path", () => {
  const called = (label, resources = ["*"]) =>
    validating({ name: `${label}.academy.local`, resources, handle: () => allow() });
  const service = admissionReview({ object: { apiVersion: "v1", kind: "Service" } });

  test.each([
    ["answers for the only one that is gone", ["a", "old"], ["a", "new"], ["same", "same"]],
    ["is not one that has calls of its own", ["old", "a"], ["a"], ["skipped", "same"]],
    ["does not answer for two", ["old", "older"], ["new"], ["skipped", "skipped"]],
    ["is not guessed among two", ["old"], ["new", "newer"], ["skipped"]],
  ])("%s", async (_, then, now, results) => {
    const calls = await Promise.all(then.map((label) => recorded(called(label), review)));
    expect(
      await resultsOf(
        calls,
        now.flatMap((label) => serving(called(label))),
      ),
    ).toEqual(results);
  });

  test("gets only what its rules cover", async () => {
    const calls = await Promise.all([review, service].map((asked) => recorded(called("old"), asked)));
    expect(await resultsOf(calls, serving(called("new", ["pods"])))).toEqual(["same", "skipped"]);
  });

  async function resultsOf(calls, targets) {
    const results = [];
    for await (const { result } of replayCalls(calls, targets, { reread: () => calls })) results.push(result);
    return results;
  }
});

describe("hooklab replay", async () => {
  const then = mutator(({ object }) =>
    object.password === "hunter2-planted" ? deny("weak") : void Object.assign(object, { tier: "a" }),
  );
  const calls = [];
  for (const object of [
    pod("kept"),
    pod("refused"),
    pod("moved"),
    pod("secret", { password: "hunter2-planted" }),
  ]) {
    calls.push(await recorded(then, admissionReview({ object }), { id: calls.length + 1 }));
  }
  const cwd = folderWith({
    ".hooklab/calls.jsonl": logOf(calls),
    "empty.json": "",
    "kept.json": formatFixture(calls[0]),
    "webhook.ts": `import { deny, mutating } from "hooklab";
      export default mutating({ name: "${name}", resources: ["pods"], handle({ name, object }) {
        if (name === "refused") return deny("not today");
        object.tier = name === "moved" ? "b" : "a";
      } });`,
  });

  test("lists changed decisions and patches, and what redaction makes unreliable", async () => {
    const { stdout, exitCode } = await hooklab(["replay"], { cwd });
    expect(stdout.split("\n")).toEqual([
      `changed  #2  ${name}  CREATE pods shop/refused`,
      "  was  patched",
      "  now  denied: not today",
      `changed  #3  ${name}  CREATE pods shop/moved`,
      "  was  patched",
      "  now  patched",
      '       replace /tier "b"',
      `unreliable  #4  ${name}  CREATE pods shop/secret`,
      "  secrets in the request were not recorded",
      "  was  denied: weak",
      "  now  patched",
      "4 calls: 1 same, 2 changed, 1 unreliable",
    ]);
    expect(exitCode).toBe(1);
  });

  test("does not fail on an unreliable call alone", async () => {
    const { stdout, exitCode } = await hooklab(["replay", "--name", "secret", "--json"], { cwd });
    expect(jsonLines(stdout)).toMatchObject([
      {
        event: "replayed",
        result: "unreliable",
        id: 4,
        was: { decision: "denied" },
        now: { decision: "patched" },
      },
      { event: "summary", calls: 1, changed: 0, unreliable: 1 },
    ]);
    expect(exitCode).toBe(0);
  });

  test("takes fixtures", async () => {
    expect(await hooklab(["replay", "kept.json"], { cwd })).toMatchObject({
      exitCode: 0,
      stdout: "1 call: 1 same, 0 changed",
    });
  });

  test.each([
    [["--name", "nobody"], "No recorded call matches."],
    [["kept.json", "empty.json"], "empty.json holds no call."],
  ])("does not pass on nothing: %j", async (args, message) => {
    const result = await hooklab(["replay", ...args], { cwd });
    expect(result).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
  });

  test("does not pass when the code serves none of the recorded hooks", async () => {
    const result = await hooklab(["replay", packageFile("build/memory-limit")], { cwd });
    expect(result).toMatchObject({
      exitCode: 2,
      stdout: expect.stringContaining(`4 skipped: today's code has no mutating hook ${name}`),
    });
  });

  test("still reads the first format", async () => {
    const result = await hooklab(["replay", "build/memory-limit", "test/calls/format-1.jsonl"], {
      cwd: packageFile(),
    });
    expect(result).toMatchObject({ exitCode: 0, stdout: "1 call: 1 same, 0 changed" });
  });
});
