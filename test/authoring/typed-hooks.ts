// Compiled by types.test.ts and never run. Each `@ts-expect-error` fails the test if its line compiles.
import {
  allow,
  authenticated,
  authenticating,
  authorizing,
  converting,
  customResource,
  deny,
  mutating,
  noOpinion,
  validating,
} from "hooklab";
import { admissionReview, callHook } from "hooklab/testing";

const name = "typed.academy.local";
const is = <Type>(_value: Type): void => {};

const limits = validating({
  name: "memlimit.academy.local",
  path: "/validate-pods",
  resources: ["pods"],
  operations: ["CREATE", "UPDATE"],
  namespaceSelector: { matchLabels: { academy: "yes" } },
  handle({ object: pod }) {
    const bare = pod.spec?.containers.find((c) => !c.resources?.limits?.memory);
    return bare ? deny(`container "${bare.name}" has no memory limit`) : allow();
  },
});
is<string>((await callHook(limits, admissionReview({ object: {} }))).decision);

mutating({
  name,
  resources: ["pods/ephemeralcontainers"],
  handle({ object, oldObject, operation, dryRun }) {
    is<"Pod">(object.kind);
    is<string | undefined>(object.metadata.creationTimestamp);
    is<string | undefined>(object.spec?.containers[0]?.livenessProbe?.exec?.command?.[0]);
    is<boolean>(dryRun);
    // @ts-expect-error: a CREATE has no old object
    oldObject.metadata;
    if (operation === "UPDATE") is<"Pod">(oldObject.kind);
    // @ts-expect-error: misspelt
    object.spec?.container;
    object.metadata.labels = { a: "b" };
  },
});

mutating({
  name,
  resources: ["limitranges"],
  async handle({ object }) {
    is<string | undefined>(object.spec?.limits[0]?.default?.memory);
    // @ts-expect-error: the client library's spelling
    object.spec?.limits[0]?._default;
    if (!object.spec) return deny("empty");
  },
});

mutating({
  name,
  resources: ["networkpolicies", "deployments.v1.apps", "statefulsets.apps/scale"],
  handle({ object }) {
    is<"NetworkPolicy" | "Deployment" | "Scale">(object.kind);
    if (object.kind === "NetworkPolicy") is<unknown[] | undefined>(object.spec?.ingress?.[0]?.from);
    if (object.kind === "Scale") is<number | undefined>(object.spec?.replicas);
  },
});

mutating({
  name,
  resources: ["customresourcedefinitions"],
  handle({ object }) {
    const schema = object.spec.versions[0]?.schema?.openAPIV3Schema;
    is<boolean | undefined>(schema?.["x-kubernetes-preserve-unknown-fields"]);
    is<string | undefined>(schema?.$ref);
    // @ts-expect-error: only a JSON schema has this spelling
    object.spec.versions[0]?.$schema;
  },
});

validating({
  name,
  resources: ["pods"],
  operations: ["CREATE", "DELETE"],
  handle({ operation, object, oldObject }) {
    // @ts-expect-error: null on DELETE
    object.metadata;
    is<"Pod">(operation === "DELETE" ? oldObject.kind : object.kind);
    return allow();
  },
});

validating({
  name,
  resources: ["pods/exec"],
  operations: ["CONNECT"],
  handle({ object }) {
    is<string[]>(object.command);
    // @ts-expect-error: options have no metadata
    object.metadata;
    return allow();
  },
});

validating({
  name,
  resources: [customResource<{ spec: { size: number } }>("widgets.example.com")],
  handle({ object }) {
    is<number>(object.spec.size);
    is<string | undefined>(object.metadata.name);
    return allow();
  },
});

mutating({
  name,
  resources: ["services.serving.knative.dev"],
  handle({ object }) {
    // @ts-expect-error: not a core Service, so nothing is known of its spec
    object.spec?.ports;
    object.metadata.labels = {};
  },
});

mutating({
  name,
  resources: ["pods"],
  rules: [{ apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*"] }],
  handle({ object, operation }) {
    // @ts-expect-error: raw rules may match a DELETE
    object.kind;
    if (operation === "CREATE") is<string>(object.kind);
  },
});

// @ts-expect-error: a validator must decide
validating({ name, resources: ["pods"], handle() {} });
// @ts-expect-error: only an authorizer may abstain
validating({ name, resources: ["pods"], handle: () => noOpinion() });
// @ts-expect-error: misspelt option
validating({ name, resources: ["pods"], failurPolicy: "Fail", handle: () => allow() });
// @ts-expect-error: a token needs a user
authenticating({ name, handle: () => allow() });
authenticating({ name, handle: ({ token }) => (token ? authenticated({ username: "a" }) : deny("no")) });
authorizing({
  name,
  handle: ({ groups, resourceAttributes }) =>
    groups[0] === resourceAttributes?.verb ? allow() : noOpinion(),
});
converting<{ spec: { a?: number } }>({
  name,
  crd: name,
  handle: ({ object }) => ({ ...object, spec: { a: 1 } }),
});
