import { join } from "node:path";
import { expect, test } from "vitest";
import { moduleBackend } from "../../lab/runner/module-backend.js";
import { folderWith } from "../support/cli.js";
import { ESM, isRunning, startModules, webhook } from "./support.js";

const MISBEHAVING = `
  if (pod === "loop") for (;;);
  if (pod === "late-loop") { await new Promise(setImmediate); for (;;); }
  if (pod === "late-exit") { await new Promise(setImmediate); process.exit(7); }
  if (pod === "never") await new Promise(() => {});
  if (pod === "pause") await new Promise((go) => setTimeout(go, 300));
  if (pod === "reject") void Promise.reject(new Error("forgotten"));
  if (pod === "timer") await new Promise(() => setTimeout(() => { throw new Error("in a timer"); }));
  return pod === "pid" ? deny(String(process.pid)) : allow();`;

const misbehaving = (options = "", context = {}) =>
  startModules({ ...ESM, "webhook.ts": webhook(MISBEHAVING, "", options) }, context);

test("an endless loop fails its own call just before the timeout, and no other", async () => {
  const lab = await misbehaving("timeoutSeconds: 4,");
  const [paused, looping, behind] = await Promise.all(
    ["pause", "late-loop", "web"].map((name) => lab.decide(name)),
  );
  expect([paused, behind]).toEqual(["allowed", "allowed"]);
  expect(looping).toContain("did not answer within the hook's timeout of 4 s; look for an endless loop");
  expect(await lab.decide()).toBe("allowed");
});

test("a loop with nothing behind it is ended, and a handler that only waits keeps its process", async () => {
  const lab = await misbehaving("timeoutSeconds: 1,");
  const pid = await lab.decide("pid");
  expect(await lab.decide("never")).toContain("a promise that never settles");
  expect(await lab.decide("pid")).toBe(pid);
  expect(await lab.decide("loop")).toContain("did not answer");
  await lab.decides("allowed");
  await expect.poll(() => isRunning(Number(pid))).toBe(false);
});

test("process.exit fails the call that ran it, and the others are answered", async () => {
  const lab = await misbehaving();
  const decisions = await Promise.all(["pause", "late-exit", "web"].map((name) => lab.decide(name)));
  expect(decisions).toEqual(["allowed", expect.stringContaining("exited with status 7"), "allowed"]);
});

test("--fail-open allows a call whose process exits", async () => {
  const lab = await misbehaving("", { failOpen: true, watch: false });
  const { body, failure } = await lab.call("late-exit");
  expect(JSON.parse(body).response.allowed).toBe(true);
  expect(failure.message).toContain("exited with status 7");
});

test("errors that nothing catches are shown, and a killed process comes back", async () => {
  const lab = await misbehaving();
  const pid = await lab.decide("pid");
  expect(await lab.decide("reject")).toBe("allowed");
  await expect.poll(lab.errors).toMatchObject([
    {
      during: "call",
      message: "Nothing caught this error: forgotten",
      stack: expect.stringContaining("webhook.ts:10:"),
    },
  ]);
  expect(await lab.decide("timer")).toContain("in a timer");
  expect(await lab.decide("pid")).toBe(pid);

  process.kill(Number(pid), "SIGKILL");
  expect(await lab.decide()).toBe("allowed");
  expect(lab.errors()[1].message).toContain("was killed by SIGKILL");
});

test("many pipelined calls and a large one each get their own answer", async () => {
  const lab = await startModules({ ...ESM, "webhook.ts": webhook("return deny(pod);") }, { watch: false });
  const names = Array.from({ length: 2000 }, (_, index) => `pod-${index}-é\u2028`);
  expect(await Promise.all(names.map((name) => lab.decide(name)))).toEqual(names);
  expect(await lab.decide("large", { data: "ü".repeat(3 * 2 ** 20) })).toBe("large");
});

test.each([
  [
    "an export that is not there",
    { "webhook.ts": '\nimport { nope } from "hooklab"; nope();' },
    /webhook\.ts:2: .*'nope'/,
  ],
  [
    "a package that is not installed",
    { "webhook.ts": 'import "left-pad";' },
    /webhook\.ts:1: Cannot find "left-pad"/,
  ],
  ["no default export", { "webhook.ts": "export {};" }, /^[^:]*webhook\.ts: it has no default export/],
  ["broken JSON", { "webhook.ts": 'import "./a.json";', "a.json": "{\n,}" }, /a\.json:2:1: /],
  [
    "a broken tsconfig",
    { "webhook.ts": "", "tsconfig.json": '{ "extends": "./gone" }' },
    /tsconfig\.json: .*gone/,
  ],
  [
    "top-level await in CommonJS",
    { "webhook.ts": "await 1; export {};", "package.json": "{}" },
    /needs an ES module/,
  ],
])("without watching, %s stops the start", async (_name, files, message) => {
  await expect(startModules({ ...ESM, ...files }, { watch: false })).rejects.toThrow(message);
});

test("several paths are served together, unless their hooks clash", async () => {
  const files = {
    ...ESM,
    "a/webhook.ts": webhook('return deny("a");'),
    "b/other.ts": webhook('return deny("b");').replace("test.academy", "other.academy"),
    "c/webhook.ts": webhook("return allow();"),
  };
  const lab = await startModules(files, { paths: ["a", "b/other.ts"], watch: false });
  expect(lab.backend.folders).toEqual([join(lab.folder, "a"), join(lab.folder, "b")]);
  expect((await lab.call("web", {}, lab.backend.hooks[1])).body).toContain('"message":"b"');
  await expect(startModules(files, { paths: ["a", "c"], watch: false })).rejects.toThrow(
    'c/webhook.ts: two validating hooks are named "test.academy.local"',
  );
});

test("a path with no webhook suggests init, or the folder below that has one", () => {
  const folder = folderWith({ "main.go": "" });
  const fix = expect.stringContaining("hooklab init");
  expect(() => moduleBackend([folder])).toThrow(
    expect.objectContaining({ message: `There is no webhook.ts in ${folder}.`, fix }),
  );
  expect(() => moduleBackend([join(folder, "gone.ts")])).toThrow("does not exist");
  expect(() => moduleBackend([join(folder, "main.go")])).toThrow("is not a TypeScript or JavaScript file");
  const parent = folderWith({ "mine/webhook.ts": "" });
  expect(() => moduleBackend([parent])).toThrow(
    expect.objectContaining({ fix: expect.stringContaining(`cd ${join(parent, "mine")}`) }),
  );
});
