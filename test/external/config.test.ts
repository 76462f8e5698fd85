import { join } from "node:path";
import { expect, test } from "vitest";
import { readHookConfig } from "../../lab/external/config.js";
import { ConfigFiles } from "../../lab/external/config-files.js";
import { parseManifests } from "../../lab/manifests/parse.js";
import { folderWith } from "../support/cli.js";

const read = (text: string) => readHookConfig(parseManifests(text, "all.yaml"), "all.yaml");

const configuration = (kind: string, name: string, ...webhooks: string[]) => `---
# Source: chart/templates/webhook.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ${kind}WebhookConfiguration
metadata: { name: ${name} }
webhooks:
${webhooks.map((fields) => `- { rules: [{ resources: [pods] }], ${fields} }`).join("\n")}
`;
const service = (path = "") =>
  `clientConfig: { caBundle: Cg==, service: { name: s, namespace: n, ${path} } }`;
const HOOK = `name: a.example.com, ${service()}`;

test("keeps path, rules and selectors, takes CRDs, and says what it skipped", () => {
  const config = read(`${configuration(
    "Mutating",
    "m",
    `name: a.example.com, ${service("path: /mutate")}, timeoutSeconds: 3, failurePolicy: Ignore, namespaceSelector: null, objectSelector: { matchLabels: { a: b } }`,
    "name: b.example.com, clientConfig: { url: 'https://hooks.example.com/b' }",
  )}---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: widgets.example.com }
spec:
  group: example.com
  conversion: { strategy: Webhook, webhook: { ${service("path: /convert")} } }
---
{ apiVersion: v1, kind: Service, metadata: { name: s } }
---
{ apiVersion: v1, kind: Secret, metadata: { name: a } }
---
{ apiVersion: v1, kind: Secret, metadata: { name: b } }
`);
  const rules = [{ resources: ["pods"] }];
  expect(config.hooks).toEqual([
    { kind: "converting", name: "widgets.example.com", path: "/convert", crd: "widgets.example.com" },
    {
      kind: "mutating",
      name: "a.example.com",
      path: "/mutate",
      rules,
      timeoutSeconds: 3,
      failurePolicy: "Ignore",
      objectSelector: { matchLabels: { a: "b" } },
    },
    { kind: "mutating", name: "b.example.com", path: "/b", rules },
  ]);
  expect(config.crds.map(({ object }) => object.spec)).toEqual([{ group: "example.com" }]);
  expect(config.notes).toEqual(["Skipped in all.yaml: Service s, Secret (2)."]);
});

test("hooks that share a path or a name stay apart in the lab, and reach the same path in the program", () => {
  const config = read(configuration("Validating", "one", HOOK) + configuration("Validating", "two", HOOK));
  expect(config.hooks.map(({ name }) => name)).toEqual(["a.example.com", "two.a.example.com"]);
  expect([...config.paths]).toEqual([
    ["/", "/"],
    ["/two.a.example.com", "/"],
  ]);
});

test("hooks run in the order of their configurations' names, as in a cluster", () => {
  const named = (name: string) => configuration("Mutating", name, `name: ${name}.example.com, ${service()}`);
  const { hooks } = read(["zz", "a1", "a-2"].map(named).join(""));
  expect(hooks.map(({ name }) => name)).toEqual(["a-2.example.com", "a1.example.com", "zz.example.com"]);
});

test("reads a folder as kubebuilder lays it out, and says to render one that holds patches", async () => {
  const folder = folderWith({
    "webhook/kustomization.yaml": "resources: [manifests.yaml]",
    "webhook/kustomizeconfig.yaml": "nameReference: []",
    "webhook/manifests.yaml": configuration("Validating", "v", HOOK),
    "default/patch.yaml": "- op: add",
  });
  const { config } = await ConfigFiles.open({ config: [join(folder, "webhook")] }, () => {});
  expect(config.hooks).toMatchObject([{ name: "a.example.com" }]);
  await expect(ConfigFiles.open({ config: [folder] }, () => {})).rejects.toMatchObject({
    message: expect.stringContaining("patch.yaml:1"),
    fix: expect.stringContaining("Render a chart or a kustomization first"),
  });
});

test.each([
  [configuration("Validating", "v", `${HOOK}, failurPolicy: Ignore`), /all\.yaml:\d+: .*"failurPolicy"/],
  [configuration("Validating", "v", HOOK, HOOK), "the webhook a.example.com is defined twice"],
  [configuration("Validating", "v", HOOK).repeat(2), "the webhook a.example.com is defined twice"],
  ["{ apiVersion: v1, kind: Service, metadata: { name: s } }", "all.yaml holds no webhook, only Service s."],
  [
    configuration("Validating", "v", "name: a.example.com"),
    /all\.yaml:\d+: webhooks\[0\]\.clientConfig of Validating/,
  ],
  [
    configuration("Validating", "v").replace("/v1", "/v1beta1"),
    "does not serve ValidatingWebhookConfiguration in",
  ],
])("refuses a faulty configuration (%#)", (text, message) => {
  expect(() => read(text)).toThrow(message);
});
