import { describe, expect, test } from "vitest";
import { answerJson } from "../../lab/authoring/answer.js";
import {
  allow,
  authenticated,
  authenticating,
  authorizing,
  converting,
  deny,
  mutating,
  noOpinion,
  validating,
} from "../../lab/authoring/index.js";
import { findReviewProblem } from "../../lab/authoring/review-shape.js";
import {
  admissionReview,
  callHook,
  conversionReview,
  subjectAccessReview,
  tokenReview,
} from "../../lab/testing/index.js";

const name = "test.academy.local";
const pod = { apiVersion: "v1", kind: "Pod", metadata: { name: "web", labels: { a: "b" } } };
const validator = (handle) => validating({ name, resources: ["pods"], handle });
const mutator = (handle) => mutating({ name, resources: ["pods"], handle });
const create = admissionReview({ object: pod, uid: "u-1" });
const boom = () => {
  throw new RangeError("boom");
};

describe("admission", () => {
  test.each(["v1", "v1beta1"])("answers in %s with the request's uid and no patchType", async (version) => {
    const { reply } = await callHook(
      validator(() => allow()),
      admissionReview({ object: pod, uid: "u-1", version }),
    );
    expect(reply).toEqual({
      apiVersion: `admission.k8s.io/${version}`,
      kind: "AdmissionReview",
      response: { uid: "u-1", allowed: true },
    });
  });

  test("a denial is 403 unless it says otherwise, and carries warnings and audit annotations", async () => {
    expect(
      (
        await callHook(
          validator(() => deny("no")),
          create,
        )
      ).reply.response.status,
    ).toEqual({
      code: 403,
      reason: "Forbidden",
      message: "no",
    });
    const remarks = { warnings: ["two\nlines"], auditAnnotations: { rule: "7" } };
    const { reply } = await callHook(
      validator(async () => deny("no", { code: 422, ...remarks })),
      create,
    );
    expect(reply.response).toMatchObject({ status: { code: 422 }, ...remarks, warnings: ["two lines"] });
  });

  test("edits by a validator, or before a denial, give no patch", async () => {
    const editThen =
      (verdict) =>
      ({ object }) => {
        object.metadata.name = "other";
        return verdict;
      };
    expect((await callHook(validator(editThen(allow())), create)).reply.response).not.toHaveProperty("patch");
    expect((await callHook(mutator(editThen(deny("no"))), create)).reply.response).not.toHaveProperty(
      "patch",
    );
  });

  test("on DELETE the content is in oldObject, and a mutator sends no patch", async () => {
    const hook = mutator((request) => {
      const warnings = [`${request.operation} ${request.object} ${request.oldObject.metadata.labels.a}`];
      request.object = pod;
      return allow({ warnings });
    });
    const result = await callHook(hook, admissionReview({ oldObject: pod }));
    expect(result).toMatchObject({ decision: "allowed", warnings: ["DELETE null b"], patch: [] });
  });

  test.each([
    [() => {}, "the handler returned no verdict: return allow() or deny(message)"],
    [() => true, "the handler returned a boolean"],
    [() => allow, "the handler returned a function"],
    [() => ({ allowed: true }), "the handler returned an object"],
    [() => noOpinion(), 'the handler returned the verdict "no-opinion"'],
    [() => deny(["a"]), "its message must be text, not an array"],
    [() => deny("no", { code: 200 }), "code must be from 400 to 599"],
    [() => allow({ warnings: "careful" }), "warnings must be an array of text"],
    [() => allow({ auditAnnotations: { a: 1 } }), "auditAnnotations must map names to text"],
    [() => allow("careful"), "allow() takes options, not text"],
    [() => Promise.reject("plain text"), "the handler threw plain text"],
    [() => Promise.reject(Object.create(null)), "the handler threw something other than an Error"],
  ])("denies when the handler is %s", async (handle, message) => {
    const result = await callHook(validator(handle), create);
    expect(result).toMatchObject({ decision: "denied", message: expect.stringContaining(message) });
    expect(result.failure.message).toBe(result.message);
  });

  test("a mutator that returns its object is told to edit in place", async () => {
    expect(
      (
        await callHook(
          mutator(({ object }) => object),
          create,
        )
      ).message,
    ).toContain("edit `object` in place");
  });

  test("a throw denies with the user's stack, or allows with a warning when failing open", async () => {
    const closed = await callHook(validator(boom), create);
    expect(closed).toMatchObject({ decision: "denied", message: "the handler threw RangeError: boom" });
    expect(closed.failure.stack).toContain("answer.test.ts");
    expect(closed.failure.stack).not.toContain("lab/authoring");
    expect(await callHook(validator(boom), create, { failOpen: true })).toMatchObject({
      decision: "allowed",
      warnings: [`${name} failed open: the handler threw RangeError: boom`],
    });
  });
});

describe("authentication", () => {
  const hook = authenticating({
    name,
    handle: ({ token }) =>
      ({
        good: () => authenticated({ username: "dev1", groups: ["g"], password: "x" }),
        bad: () => deny("unknown"),
        allow,
      })[token](),
  });

  test.each(["v1", "v1beta1"])("answers in %s when asked in it", async (version) => {
    expect((await callHook(hook, tokenReview("good", { version }))).reply).toEqual({
      apiVersion: `authentication.k8s.io/${version}`,
      kind: "TokenReview",
      status: { authenticated: true, user: { username: "dev1", groups: ["g"] } },
    });
  });

  test("a bad token is a rejection with its reason, and not an error", async () => {
    const result = await callHook(hook, tokenReview("bad"));
    expect(result).toMatchObject({ decision: "rejected", message: "unknown" });
    expect(result.reply.status).toEqual({ authenticated: false });
  });

  test.each(["throws", "allow"])("a handler that %s is an error, even when failing open", async (token) => {
    const { reply } = await callHook(hook, tokenReview(token), { failOpen: true });
    expect(reply.status).toEqual({ authenticated: false, error: expect.stringContaining("the handler") });
  });

  test("a numeric uid is named, where the apiserver would give a bare 401", async () => {
    const numeric = authenticating({ name, handle: () => authenticated({ username: "dev1", uid: 7 }) });
    expect((await callHook(numeric, tokenReview("t"))).message).toContain("uid must be text, not a number");
  });
});

describe("authorization", () => {
  const review = subjectAccessReview({ nonResourceAttributes: { verb: "get", path: "/" } });

  test.each([
    [allow({ message: "why" }), { allowed: true, reason: "why" }],
    [deny("why"), { allowed: false, denied: true, reason: "why" }],
    [noOpinion(), { allowed: false }],
  ])("%j", async (verdict, status) => {
    expect((await callHook(authorizing({ name, handle: () => verdict }), review)).reply.status).toEqual(
      status,
    );
  });

  test("a throw follows the hook's failurePolicy, and never allows", async () => {
    const decide = async (failurePolicy) =>
      (await callHook(authorizing({ name, failurePolicy, handle: boom }), review, { failOpen: true }))
        .decision;
    expect([await decide(undefined), await decide("NoOpinion")]).toEqual(["denied", "no-opinion"]);
  });

  test.each(["v1", "v1beta1"])("groups have one spelling in %s", async (version) => {
    const hook = authorizing({ name, handle: ({ groups }) => deny(groups.join()) });
    const asked = subjectAccessReview({ version, groups: ["a", "b"], resourceAttributes: {} });
    expect((await callHook(hook, asked)).message).toBe("a,b");
  });
});

describe("conversion", () => {
  const converter = (handle) => converting({ name, crd: "widgets.academy.local", handle });
  const widget = (version, spec) => ({
    apiVersion: `academy.local/${version}`,
    kind: "Widget",
    metadata: {},
    spec,
  });

  test("sets apiVersion, keeps the order, and passes over objects that need no conversion", async () => {
    const hook = converter(
      ({ object, from, to }) => void Object.assign(object.spec, { way: `${from}>${to}` }),
    );
    const { objects } = await callHook(
      hook,
      conversionReview([widget("v1", { n: 1 }), widget("v2", { n: 2 })], "v2"),
    );
    expect(objects).toEqual([widget("v2", { n: 1, way: "v1>v2" }), widget("v2", { n: 2 })]);
  });

  test("64-bit integers come back exactly, and digits in text stay text", async () => {
    const spec =
      '{"ids":[9007199254740993,9007199254740992,-9223372036854775808],"text":"a\\":12345678901234567890"}';
    const body = JSON.stringify(conversionReview(widget("v1", "SPEC"), "v2")).replace('"SPEC"', spec);
    expect(
      (
        await answerJson(
          converter(({ object }) => structuredClone(object)),
          body,
        )
      ).body,
    ).toContain(spec);
  });

  test.each([
    [() => deny("cannot"), "cannot"],
    [boom, "the handler threw RangeError: boom"],
    [({ object }) => object.spec, expect.stringContaining("return the converted object")],
  ])("%s fails the conversion, with a body", async (handle, message) => {
    const { reply } = await callHook(converter(handle), conversionReview(widget("v1", {}), "v2"), {
      failOpen: true,
    });
    expect(reply.response).toEqual({ uid: expect.any(String), result: { status: "Failure", message } });
  });
});

test.each([
  ["validating", [], "the body is an array"],
  ["validating", tokenReview("t"), 'kind is "TokenReview", but this hook takes "AdmissionReview"'],
  ["mutating", { ...create, apiVersion: "admission.k8s.io/v2" }, 'apiVersion is "admission.k8s.io/v2"'],
  ["mutating", { ...create, request: undefined }, "request is missing"],
  ["mutating", { ...create, request: { operation: "CREATE" } }, "request.uid is missing"],
  ["mutating", { ...create, request: { uid: "1", operation: "create" } }, 'request.operation is "create"'],
  ["mutating", { ...create, request: { ...create.request, object: "{}" } }, "request.object is a string"],
  ["authenticating", tokenReview(7), "spec.token is a number"],
  ["authorizing", subjectAccessReview({}), "neither resourceAttributes nor nonResourceAttributes"],
  ["converting", conversionReview([{}], "a/v2"), "request.objects must be"],
])("a malformed review for a %s hook is named: %#", (kind, review, problem) => {
  expect(findReviewProblem(kind, review)).toContain(problem);
});
