import { expect, test } from "vitest";
import { allow, converting, validating } from "../../lab/authoring/index.js";
import { admissionReview, callHook, conversionReview, tokenReview } from "../../lab/testing/index.js";

const policy = {
  apiVersion: "networking.k8s.io/v1",
  kind: "NetworkPolicy",
  metadata: { name: "n", namespace: "ns" },
};

test("an admission review follows from its objects", () => {
  expect(admissionReview({ object: policy, dryRun: true }).request).toMatchObject({
    operation: "CREATE",
    name: "n",
    namespace: "ns",
    dryRun: true,
    oldObject: null,
    kind: { group: "networking.k8s.io", version: "v1", kind: "NetworkPolicy" },
    resource: { group: "networking.k8s.io", version: "v1", resource: "networkpolicies" },
  });
  expect(admissionReview({ object: policy, oldObject: policy }).request.operation).toBe("UPDATE");
  expect(admissionReview({ oldObject: policy }).request).toMatchObject({
    operation: "DELETE",
    name: "n",
    object: null,
  });
});

test("a named operation has the objects that the apiserver sends for it", () => {
  const request = (operation) => admissionReview({ object: policy, operation }).request;
  expect(request("DELETE")).toMatchObject({ object: null, oldObject: policy });
  expect(request("UPDATE")).toMatchObject({ object: policy, oldObject: policy });
});

test("a handler cannot change the test's own object", async () => {
  const handle = ({ object }) => {
    object.metadata.name = "changed";
    return allow();
  };
  await callHook(
    validating({ name: "a.b.c", resources: ["pods"], handle }),
    admissionReview({ object: policy }),
  );
  expect(policy.metadata.name).toBe("n");
});

test("a conversion that the apiserver would refuse fails", async () => {
  const widget = { apiVersion: "example.com/v1", kind: "Widget", metadata: { name: "a" } };
  const convert = (handle) =>
    callHook(
      converting({ name: "a.b.c", crd: "widgets.example.com", handle }),
      conversionReview(widget, "v2"),
    );
  expect((await convert(() => {})).decision).toBe("converted");
  expect(await convert(({ object }) => ({ ...object, metadata: { name: "b" } }))).toMatchObject({
    decision: "failed",
    message: expect.stringContaining('metadata.name "b"'),
  });
});

test("misuse is explained", async () => {
  const hook = (name) => validating({ name, resources: ["pods"], handle: () => allow() });
  const review = admissionReview({ object: policy });
  expect(() => admissionReview(policy)).toThrow("admissionReview({ object: pod })");
  expect(() => admissionReview({ object: "pod.yaml" })).toThrow("readObject(file)");
  await expect(callHook(hook("a.b.c"), tokenReview("t"))).rejects.toThrow('kind is "TokenReview"');
  await expect(callHook([hook("a.b.c"), hook("d.e.f")], review)).rejects.toThrow("takes one hook");
  await expect(callHook(hook("short"), review)).rejects.toThrow("at least 3 parts");
});
