import { describe, expect, test } from "vitest";
import { describeCall } from "../../lab/calls/describe.js";
import {
  admissionReview,
  conversionReview,
  subjectAccessReview,
  tokenReview,
} from "../../lab/testing/index.js";

const deployment = {
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "web", namespace: "shop" },
  list: [1],
};
const review = admissionReview({ object: deployment, uid: "u-1", subResource: "status" });
const encode = (patch, alphabet = "base64") => Buffer.from(JSON.stringify(patch)).toString(alphabet);
const envelope = ({ apiVersion, kind }) => ({ apiVersion, kind });
const answer = (response) => ({ ...envelope(review), response: { uid: "u-1", allowed: true, ...response } });
const patching = (...patch) => answer({ patchType: "JSONPatch", patch: encode(patch) });

function described(kind, asked, body, more = {}) {
  const hook = { kind, name: "test.academy.local", path: "/test", crd: "widgets.academy.local" };
  return describeCall(
    { hook, review: asked },
    { status: 200, body: typeof body === "string" ? body : JSON.stringify(body), ...more },
  );
}

describe("admission", () => {
  test("names the subject and the decision", () => {
    const reply = answer({ allowed: false, status: { message: "no" }, warnings: ["w"] });
    expect(described("validating", review, reply, { version: 3 })).toEqual({
      hook: "test.academy.local",
      kind: "validating",
      path: "/test",
      operation: "CREATE",
      resource: "deployments.apps/status",
      namespace: "shop",
      name: "web",
      user: "test-user",
      dryRun: false,
      decision: "denied",
      message: "no",
      warnings: ["w"],
      version: 3,
      status: 200,
      request: review,
      reply,
    });
  });

  test.each([
    ["an empty patch", patching(), "allowed"],
    ["a patch", patching({ op: "add", path: "/list/-", value: 2 }), "patched"],
    ["replace on a missing key", patching({ op: "replace", path: "/spec", value: {} }), "patched"],
    ["a patch that is Go's nil slice", answer({ patchType: "JSONPatch", patch: encode(null) }), "allowed"],
    [
      "an index from the end",
      patching({ op: "add", path: "/list/-2", value: 0 }, { op: "test", path: "/list/-1", value: 1 }),
      "patched",
    ],
    ["a null among warnings", answer({ warnings: ["w", null] }), "allowed"],
    ["a byte order mark", `\ufeff${JSON.stringify(answer({}))}`, "allowed"],
    ["a patch to __proto__", patching({ op: "add", path: "/metadata/__proto__", value: "x" }), "patched"],
    [
      "null for what is absent",
      answer({ patch: null, patchType: null, status: null, warnings: null }),
      "allowed",
    ],
  ])("has no quarrel with %s", (_what, reply, decision) => {
    expect(described("mutating", review, reply)).toMatchObject({ decision, problems: undefined });
  });

  test.each([
    ["mutating", answer({ uid: "other" }), 'response.uid is "other", not "u-1"'],
    ["mutating", answer({ uid: undefined }), "response.uid is missing"],
    ["mutating", { response: answer({}).response }, "the reply's apiVersion is missing"],
    ["mutating", { ...answer({}), kind: undefined }, "the reply's kind is missing"],
    ["mutating", envelope(review), "the reply has no response object"],
    ["mutating", answer({ allowed: "true" }), "response.allowed is a string"],
    ["mutating", answer({ allowed: false, status: "no" }), "response.status is a string"],
    ["validating", answer({ allowed: false, status: { code: "403" } }), 'response.status.code is "403"'],
    ["validating", answer({ allowed: false, status: { message: ["a"] } }), "reason that is not text"],
    ["validating", answer({ auditAnnotations: { checked: true } }), "does not map names to text"],
    ["mutating", answer({ warnings: "w" }), "response.warnings is not an array"],
    ["mutating", answer({ patch: encode([]) }), "a patch but no patchType"],
    ["mutating", answer({ patchType: "JSONPatch" }), "a patchType but no patch"],
    [
      "mutating",
      { ...answer({ patch: encode([]), patchType: "application/json-patch+json" }) },
      'response.patchType is "application/json-patch+json"',
    ],
    ["validating", patching(), "a validating hook may not send response.patch"],
    ["validating", answer({ patchType: "JSONPatch" }), "a validating hook may not send response.patchType"],
    [
      "mutating",
      answer({
        patchType: "JSONPatch",
        patch: encode([{ op: "add", path: "/a", value: "??????" }], "base64url"),
      }),
      "base64url",
    ],
    ["mutating", answer({ patchType: "JSONPatch", patch: [] }), "not base64 text"],
    [
      "mutating",
      answer({ patchType: "JSONPatch", patch: encode({ op: "add" }) }),
      "does not hold a JSON array",
    ],
    [
      "mutating",
      patching({ op: "add", path: "/metadata/annotations/a", value: "1" }),
      "operation 1 (add /metadata/annotations/a) adds below a parent that does not exist",
    ],
    [
      "mutating",
      patching({ op: "add", path: "/metadata/example.com/a", value: "1" }),
      "the patch cannot be applied",
    ],
    ["mutating", patching({ op: "remove", path: "/spec" }), "names a path that does not exist"],
    ["mutating", patching({ op: "replace", path: "/list/1", value: 1 }), "the patch cannot be applied"],
    ["mutating", patching({ op: "merge", path: "/a" }), "is not a JSON Patch operation"],
    ["mutating", patching(null), "the patch cannot be applied"],
    ["mutating", patching({ op: "add", path: "/list/-3", value: 1 }), "the patch cannot be applied"],
    ["validating", answer({ allowed: false, status: { status: 403 } }), "response.status.status is a number"],
    ["validating", answer({ allowed: false, status: { details: "no" } }), "details is not an object"],
    ["mutating", "<html>", "the reply is empty or not JSON"],
    ["mutating", "null", "the reply is null"],
  ])("%s: finds fault %#", (kind, reply, problem) => {
    const { decision, message, problems } = described(kind, review, reply);
    expect({ decision, message }).toEqual({ decision: "failed", message: expect.stringContaining(problem) });
    expect(problems[0].fix).toBeTruthy();
  });

  test("a denial sent as HTTP 403 is a failed call", () => {
    expect(described("validating", review, answer({ allowed: false }), { status: 403 }).problems).toEqual([
      {
        message: expect.stringContaining("HTTP status 403"),
        fix: "Answer 200 even to refuse, with response.allowed: false.",
      },
    ]);
  });

  test("a 404 points at the route, and at the query that a comparison of paths trips over", () => {
    expect(described("validating", review, "not found", { status: 404 }).problems).toEqual([
      { message: expect.stringContaining("has no route"), fix: expect.stringContaining("?timeout=") },
    ]);
  });

  test("a patch on DELETE is a fault", () => {
    const deletion = admissionReview({ oldObject: deployment, uid: "u-1" });
    expect(described("mutating", deletion, patching({ op: "add", path: "/a", value: 1 })).message).toContain(
      "has no object",
    );
  });

  test("v1beta1 forgives a missing uid and envelope", () => {
    const old = admissionReview({ object: deployment, version: "v1beta1" });
    expect(described("validating", old, { response: { allowed: true } }).decision).toBe("allowed");
  });

  test("no reply at all is a failed call", () => {
    const failure = { message: "the caller hung up" };
    expect(described("validating", review, "", { status: 0, failure })).toMatchObject({
      decision: "failed",
      ...failure,
    });
  });
});

describe("the cause behind a bare 401", () => {
  const asked = tokenReview("some-token", { version: "v1beta1" });
  const user = { username: "dev1" };

  test.each([
    [{ status: { authenticated: true, user } }, {}, { decision: "authenticated", user: "dev1" }],
    [{ status: { authenticated: false } }, {}, { decision: "rejected" }],
    [{ status: { authenticated: true, user: { ...user, uid: null } } }, {}, { decision: "authenticated" }],
    [{ status: { authenticated: false, user: "nobody" } }, {}, { decision: "failed" }],
    [{ status: { authenticated: true, user: { ...user, extra: { a: "b" } } } }, {}, { decision: "failed" }],
    [{ status: { authenticated: true, user, audiences: "api" } }, {}, { decision: "failed" }],
    [{ status: { error: { code: 1 } } }, {}, { message: "status.error is an object" }],
    [{ status: { error: "directory down" } }, {}, { decision: "failed", message: "directory down" }],
    [
      { status: { authenticated: false } },
      { status: 401 },
      { decision: "failed", message: expect.stringContaining("takes for an outage") },
    ],
    [
      { ...envelope(tokenReview("")), status: { authenticated: true, user } },
      {},
      {
        decision: "failed",
        message: expect.stringContaining('but the apiserver asked in "authentication.k8s.io/v1beta1"'),
      },
    ],
    [
      { status: { authenticated: true, user: { ...user, uid: 7 } } },
      {},
      { decision: "failed", message: "status.user is missing or malformed" },
    ],
  ])("%j %j", (reply, more, expected) => {
    expect(described("authenticating", asked, reply, more)).toMatchObject(expected);
  });

  test("a token that is good only for other audiences", () => {
    const forApi = { ...asked, spec: { ...asked.spec, audiences: ["api"] } };
    const given = (...audiences) =>
      described("authenticating", forApi, { status: { authenticated: true, user, audiences } });
    expect(given("vault").message).toBe('status.audiences ["vault"] has none of the audiences asked for');
    expect([given("vault", "api").decision, given().decision]).toEqual(["authenticated", "authenticated"]);
  });
});

test.each([
  [{ allowed: true }, "allowed"],
  [{ allowed: false }, "no-opinion"],
  [{ allowed: false, denied: true }, "denied"],
  [{ allowed: true, denied: true }, "failed"],
  [{ allowed: true, reason: ["why"] }, "failed"],
])("authorization: %j is %s", (status, decision) => {
  const asked = subjectAccessReview({
    resourceAttributes: { verb: "get", resource: "pods", subresource: "log" },
  });
  expect(described("authorizing", asked, { status })).toMatchObject({
    decision,
    operation: "get",
    resource: "pods/log",
  });
});

describe("conversion", () => {
  const widget = { apiVersion: "academy.local/v1", kind: "Widget", metadata: { name: "w" } };
  const converted = { ...widget, apiVersion: "academy.local/v2" };
  const asked = conversionReview(widget, "v2");
  const success = (...convertedObjects) => ({
    ...envelope(asked),
    response: { uid: asked.request.uid, result: { status: "Success" }, convertedObjects },
  });

  test.each([
    [success(converted), "converted", undefined],
    ...[
      [{ annotations: { "Example.com/size": "3" }, labels: { a: "" } }],
      [{ annotations: { replicas: 3 } }, '"replicas" in annotations is a number, not text'],
      [{ annotations: { "a/b/c": "" } }, '"a/b/c" cannot be a key in annotations'],
      [{ annotations: { a: "x".repeat(2 ** 18) } }, "the annotations exceed 256 KiB"],
      [{ labels: { a: "two words" } }, `"two words" cannot be a label's value`],
    ].map(([metadata, why]) => [
      success({ ...converted, metadata: { name: "w", ...metadata } }),
      why ? "failed" : "converted",
      why && `converted object 1 has invalid metadata: ${why}`,
    ]),
    [
      { ...success(), response: { uid: asked.request.uid, result: { status: "success" } } },
      "failed",
      'response.result.status is "success"',
    ],
    ["", "failed", "the reply is empty or not JSON"],
    [success(), "failed", "0 objects came back for 1"],
    [success(widget), "failed", 'converted object 1 has apiVersion "academy.local/v1"'],
    [
      success({ ...converted, metadata: { name: "x" } }),
      "failed",
      'converted object 1 has metadata.name "x"',
    ],
  ])("%#", (reply, decision, message) => {
    expect(described("converting", asked, reply)).toMatchObject({ decision, message, name: "w" });
  });
});

test("the error page that stands in for a program that is down is not blamed on its author", () => {
  const more = { status: 502, failure: { message: "it does not compile" } };
  expect(described("validating", review, "it does not compile", more)).toMatchObject({
    decision: "failed",
    message: "it does not compile",
    problems: undefined,
  });
});
