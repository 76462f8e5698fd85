import { admissionReview, callHook, startLab } from "hooklab/testing";
import { expect, onTestFinished, test } from "vitest";
import hook from "./webhook.js";

test.each([
  ["nginx:1.27", "allowed"],
  ["nginx:latest", "denied"],
  ["registry.example.com:5000/nginx", "denied"],
])("%s is %s", async (image, decision) => {
  const pod = { apiVersion: "v1", kind: "Pod", spec: { containers: [{ name: "app", image }] } };
  expect(await callHook(hook, admissionReview({ object: pod }))).toMatchObject({
    decision,
    failure: undefined,
  });
});

// The first run installs the apiserver, hence the long timeout.
test("a real apiserver refuses the Pod", { timeout: 600_000 }, async () => {
  const lab = await startLab(new URL(".", import.meta.url));
  onTestFinished(() => lab.close());
  const result = await lab.apply(new URL("examples/latest.yaml", import.meta.url));
  expect(result.allowed).toBe(false);
  expect(result.message).toContain('container "app"');
});
