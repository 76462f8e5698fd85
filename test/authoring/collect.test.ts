import { expect, test } from "vitest";
import { collectHooks, specOf } from "../../lab/authoring/collect.js";
import { allow, authorizing, converting, validating } from "../../lab/authoring/index.js";

const good = { name: "test.academy.local", resources: ["pods"], handle: () => allow() };

function complaintAbout(namespace) {
  try {
    return collectHooks(namespace, "webhook.ts");
  } catch (error) {
    return `${error.message} ${error.fix}`;
  }
}

test("a hook is plain data, with a path from its name", () => {
  const copy = { ...JSON.parse(JSON.stringify(validating(good))), handle: good.handle };
  expect(collectHooks({ default: copy }, "webhook.ts").map(specOf)).toEqual([
    { kind: "validating", name: good.name, path: "/test.academy.local", resources: ["pods"] },
  ]);
});

test("an array and a module compiled to CommonJS are both read", () => {
  const hooks = [validating(good), validating({ ...good, name: "other.academy.local" })];
  expect(collectHooks({ default: { __esModule: true, default: hooks } }, "webhook.ts")).toEqual(hooks);
});

test('the operation "*" stands for all four', () => {
  expect(validating({ ...good, operations: ["*"] }).operations).toEqual([
    "CREATE",
    "UPDATE",
    "DELETE",
    "CONNECT",
  ]);
});

test.each([
  [{ namespaceSelecter: {} }, 'no option "namespaceSelecter". Did you mean "namespaceSelector"?'],
  [{ handler: allow }, 'Did you mean "handle"?'],
  [{ reinvocationPolicy: "Never" }, "Its options are name, path,"],
  [{ name: "limits" }, 'name is "limits", but must be a lower-case DNS name of at least 3 parts'],
  [{ name: "Limits.example.com" }, "lower-case DNS name"],
  [{ name: undefined }, "in the validating hook, name is missing"],
  [{ path: "validate" }, 'path is "validate", but must be a path such as "/validate-pods"'],
  [{ path: "/a?b=c" }, 'path is "/a?b=c"'],
  [{ path: "/a/../b" }, 'path is "/a/../b"'],
  [{ path: "/healthz" }, 'none of "/healthz"'],
  [{ handle: undefined }, "handle is missing, but must be a function."],
  [{ resources: "pods" }, "must be an array of names"],
  [{ resources: [] }, "it names no resources"],
  [{ resources: ["pods/exec"] }, 'Add "CONNECT" to operations.'],
  [{ operations: ["create"] }, 'one or more of "CREATE", "UPDATE"'],
  [{ failurePolicy: "fail" }, 'one of "Fail", "Ignore"'],
  [{ timeoutSeconds: 31 }, "from 1 to 30"],
  [{ objectSelector: { team: "a" } }, "must be a label selector"],
  [{ objectSelector: { matchLabels: { on: true } } }, "with text for values"],
  [{ matchConditions: [{ expression: "true" }] }, "an array of { name, expression }"],
])("%j is a clear mistake", (options, complaint) => {
  const text = complaintAbout({ default: validating({ ...good, ...options }) });
  expect(text).toMatch(/^webhook\.ts: in /);
  expect(text).toContain(complaint);
});

test.each([
  [{ hook: validating(good) }, "webhook.ts: it has no default export. Write `export default validating("],
  [{ default: { __esModule: true } }, "it has no default export"],
  [{ default: good }, "holds an object that is not a hook"],
  [{ default: validating }, "holds a function that is not a hook"],
  [{ default: [] }, "it exports an empty array"],
  [{ default: [validating(good), validating({ ...good, path: "/b" })] }, "two validating hooks are named"],
  [
    { default: [validating(good), authorizing({ name: good.name, handle: allow })] },
    "two hooks have the path",
  ],
  [{ default: authorizing({ name: "rbac", handle: allow }) }, "a built-in authorizer has that name"],
  [{ default: converting({ name: "a", handle() {} }) }, "crd is missing"],
])("a wrong export is explained: %#", (namespace, complaint) => {
  expect(complaintAbout(namespace)).toContain(complaint);
});
