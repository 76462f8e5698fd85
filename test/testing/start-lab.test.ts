import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { startLab, type TestLab } from "../../lab/testing/index.js";
import { folderWith } from "../support/cli.js";

const folder = folderWith({
  "webhook.ts": `import { allow, deny, mutating, validating } from "hooklab";
    export default [
      mutating({ name: "edit.academy.local", resources: ["pods", "configmaps", "limitranges"], operations: ["CREATE", "DELETE"],
        handle({ object, oldObject, operation, dryRun }) {
          if (operation === "DELETE") return oldObject.metadata.labels?.keep ? deny("kept") : allow();
          object.metadata.annotations = { ...object.metadata.annotations, "example.com/dry-run": String(dryRun) };
          if (object.kind === "Pod") object.spec.containers.reverse().unshift({ name: "proxy", image: "proxy" });
          if (object.kind === "ConfigMap") object.data = { ...object.data, added: "???>>>" };
          return allow({ warnings: ["edited\\nby the hook"] });
        } }),
      validating({ name: "exec.academy.local", resources: ["pods/exec"], operations: ["CONNECT"],
        handle: ({ object }) => deny(object.kind + " " + object.command.join(" ")) }),
      validating({ name: "debug.academy.local", resources: ["pods/ephemeralcontainers"],
        handle: ({ object, subResource }) => deny(subResource + " " + object.spec.ephemeralContainers[0].image) }),
    ];`,
  "pod.json": `{ "apiVersion": "v1", "kind": "Pod", "metadata": { "name": "web", "labels": { "keep": "yes" } }, "spec": {
    "terminationGracePeriodSeconds": 9007199254740993,
    "containers": [{ "name": "a", "image": "a" }, { "name": "b", "image": "b" }] } }`,
  "two.yaml":
    "{apiVersion: v1, kind: ConfigMap, metadata: {name: Bad}}\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: later}}",
});

let lab: TestLab;
beforeAll(async () => {
  lab = await startLab(folder);
  await lab.kubectl("create", "-f", join(folder, "pod.json"));
});
beforeEach(() => {
  lab.calls.length = 0;
});
afterAll(() => lab.close());

const configMap = (name, data = {}) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { name }, data });

test("apply gives the patched object and the warnings, and the call is listed", async () => {
  const result = await lab.apply(configMap("odd", JSON.parse('{"__proto__":"kept"}')));
  expect(result).toMatchObject({ allowed: true, status: 201, warnings: ["edited by the hook"] });
  expect(JSON.stringify(result.object.data)).toBe('{"__proto__":"kept","added":"???>>>"}');
  expect(lab.calls).toMatchObject([{ hook: "edit.academy.local", name: "odd", decision: "patched" }]);
});

test("a dry run reaches the hook as one, and stores nothing", async () => {
  const { object } = await lab.apply(configMap("dry"), { dryRun: true });
  expect(object.metadata.annotations).toEqual({ "example.com/dry-run": "true" });
  expect((await lab.kubectl("get", "configmap", "dry")).stderr).toContain("NotFound");
});

test("a file is applied up to its first refusal", async () => {
  expect(await lab.apply(join(folder, "two.yaml"))).toMatchObject({
    allowed: false,
    status: 422,
    object: undefined,
  });
  expect(lab.calls.map(({ name }) => name)).toEqual(["Bad"]);
});

test("arrays and Lists are applied in order, and anything else is named", async () => {
  const list = { apiVersion: "v1", kind: "List", items: [configMap("second")] };
  await lab.apply([configMap("first"), list], { dryRun: true });
  expect(lab.calls.map(({ name }) => name)).toEqual(["first", "second"]);
  await expect(lab.apply({ metadata: { name: "a" } })).rejects.toThrow("an apiVersion and a kind");
});

test("the apiserver applies moves and insertions, and keeps a 64-bit integer", async () => {
  const template = "{.spec.containers[*].name} {.spec.terminationGracePeriodSeconds}";
  expect((await lab.kubectl("get", "pod", "web", "-o", `jsonpath=${template}`)).stdout).toBe(
    "proxy b a 9007199254740993",
  );
});

test("a LimitRange keeps its field named default", async () => {
  const limits = [{ type: "Container", default: { memory: "1Gi" } }];
  const range = { apiVersion: "v1", kind: "LimitRange", metadata: { name: "range" }, spec: { limits } };
  expect((await lab.apply(range, { dryRun: true })).object.spec).toMatchObject({ limits });
});

test.each([
  ["DELETE", "delete pod web", "kept"],
  ["CONNECT", "exec web -- ls -l", "PodExecOptions ls -l"],
  ["a subresource", "debug web --image busybox --profile general", "ephemeralcontainers busybox"],
])("%s reaches the handler as its types say", async (_what, line, message) => {
  expect((await lab.kubectl(...line.split(" "))).stderr).toContain(`denied the request: ${message}`);
});

test("a fault holds until it is cleared, or for one call", async () => {
  const attempt = () => lab.apply(configMap("faulty"), { dryRun: true });
  await lab.fault("wrong-uid", { once: true });
  expect([(await attempt()).message, (await attempt()).message]).toEqual([
    expect.stringContaining("expected response.uid"),
    "",
  ]);
  expect(lab.calls).toMatchObject([{ fault: "wrong-uid", decision: "failed" }, { decision: "patched" }]);

  await lab.fault("unknown-ca");
  expect((await attempt()).message).toContain("unknown authority");
  await lab.clearFaults();
  expect((await attempt()).allowed).toBe(true);
  await expect(lab.fault("wrong-iud")).rejects.toThrow("wrong-iud");
  await expect(lab.fault("hang", { for: "1s" })).rejects.toThrow('no option "for"');
  await expect(lab.fault("hang", { forMs: "1s" })).rejects.toThrow('"1s" is not a number');
});

test("disposal leaves nothing, in the webhook's folder or elsewhere", async () => {
  await lab[Symbol.asyncDispose]();
  expect(existsSync(join(lab.kubeconfig, "../.."))).toBe(false);
  expect(readdirSync(folder).sort()).toEqual(["pod.json", "two.yaml", "webhook.ts"]);
  await expect(lab.apply(configMap("late"))).rejects.toThrow("Cannot reach the apiserver");
});

test("a webhook that does not load fails the start, naming the cause", async () => {
  await expect(startLab(folderWith({ "webhook.ts": "export const hook = 1;" }))).rejects.toThrow(
    "no default export",
  );
});
