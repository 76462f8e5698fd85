import { describe, expect, test } from "vitest";
import { matches } from "../../lab/policy/match.js";

const deployment = {
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "web-1", namespace: "team-a", labels: { tier: "front" } },
};
const generated = { apiVersion: "v1", kind: "Pod", metadata: { generateName: "web-", namespace: "team-a" } };
const namespace = {
  apiVersion: "v1",
  kind: "Namespace",
  metadata: { name: "team-a", labels: { env: "prod" } },
};
const role = {
  apiVersion: "rbac.authorization.k8s.io/v1",
  kind: "ClusterRole",
  metadata: { name: "reader" },
};
const objects = { deployment, generated, namespace, role };
const expression = (key, operator, ...values) => ({ matchExpressions: [{ key, operator, values }] });

test.each([
  [{}, "deployment generated namespace role"],
  [{ kinds: [] }, "deployment generated namespace role"],
  [{ kinds: [{ apiGroups: ["apps"], kinds: ["Deployment"] }] }, "deployment"],
  [{ kinds: [{ apiGroups: [""], kinds: ["Deployment"] }] }, ""],
  [{ kinds: [{ apiGroups: [""], kinds: ["*"] }] }, "generated namespace"],
  [{ kinds: [{ apiGroups: ["*"], kinds: ["Pod"] }, { kinds: ["ClusterRole"] }] }, "generated role"],
  [
    {
      kinds: [
        { apiGroups: ["apps"], kinds: ["Pod"] },
        { apiGroups: [""], kinds: ["Deployment"] },
      ],
    },
    "",
  ],
  [{ kinds: [{ kinds: ["deployment"] }] }, ""],
  [{ scope: "Cluster" }, "namespace role"],
  [{ scope: "Namespaced" }, "deployment generated"],
  [{ scope: "*" }, "deployment generated namespace role"],
  [{ namespaces: ["team-a"] }, "deployment generated namespace role"],
  [{ namespaces: ["team"] }, "role"],
  [{ namespaces: ["other", "team-*"] }, "deployment generated namespace role"],
  [{ namespaces: ["*-b"] }, "role"],
  [{ excludedNamespaces: ["*-a"] }, "role"],
  [{ excludedNamespaces: ["*am*"] }, "role"],
  [{ excludedNamespaces: ["*"] }, "role"],
  [{ excludedNamespaces: ["kube-*"] }, "deployment generated namespace role"],
  [{ namespaces: ["team-a"], excludedNamespaces: ["team-a"] }, "role"],
  [{ name: "web-1" }, "deployment"],
  [{ name: "web-" }, ""],
  [{ name: "web*" }, "deployment generated"],
  [{ name: "*eb*" }, "deployment generated"],
  [{ name: "*-" }, ""],
  [{ labelSelector: {} }, "deployment generated namespace role"],
  [{ labelSelector: { matchLabels: { tier: "front" } } }, "deployment"],
  [{ labelSelector: expression("tier", "In", "back") }, ""],
  [{ labelSelector: expression("tier", "NotIn", "front") }, "generated namespace role"],
  [{ labelSelector: expression("env", "Exists") }, "namespace"],
  [{ labelSelector: expression("constructor", "Exists") }, ""],
  [{ labelSelector: expression("env", "DoesNotExist") }, "deployment generated role"],
  [{ namespaceSelector: { matchLabels: { env: "prod" } } }, "deployment generated namespace role"],
  [{ namespaceSelector: { matchLabels: { env: "test" } } }, "role"],
  [{ source: "Original" }, "deployment generated namespace role"],
  [{ source: "Generated" }, ""],
  [
    { kinds: [{ kinds: ["Deployment", "Pod"] }], labelSelector: expression("tier", "Exists"), name: "api*" },
    "",
  ],
])("%j matches [%s]", (match, expected) => {
  const matched = Object.keys(objects).filter((name) => matches(match, objects[name], namespace));
  expect(matched.join(" ")).toBe(expected);
});

describe("when the Namespace is not known", () => {
  test("a selector on its labels is an error", () => {
    expect(() => matches({ namespaceSelector: { matchLabels: { env: "prod" } } }, deployment)).toThrow(
      'Namespace "team-a"',
    );
  });

  test("a selector on its name is decided", () => {
    const selector = (operator) => ({
      namespaceSelector: expression("kubernetes.io/metadata.name", operator, "team-a"),
    });
    expect([matches(selector("In"), deployment), matches(selector("NotIn"), deployment)]).toEqual([
      true,
      false,
    ]);
  });

  test("another field that does not match settles it", () => {
    expect(matches({ name: "api", namespaceSelector: { matchLabels: { env: "prod" } } }, deployment)).toBe(
      false,
    );
  });
});
