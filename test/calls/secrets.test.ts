import { inspect } from "node:util";
import { expect, test } from "vitest";
import { describeCall } from "../../lab/calls/describe.js";
import { SecretMemory } from "../../lab/calls/secret-memory.js";
import { redactObject, rememberSecrets, scrub, scrubValue } from "../../lab/calls/secrets.js";
import { admissionReview, tokenReview } from "../../lab/testing/index.js";

const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";
const secret = (fields, metadata = {}) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name: "db", ...metadata },
  ...fields,
});

/** All that is said of a call, with the base64 patch opened up. */
function everythingAbout(kind, review, reply) {
  const call = describeCall({ hook: { kind, name: "a.b.c", path: "/" }, review }, { status: 200, ...reply });
  return JSON.stringify(call) + Buffer.from(call.reply?.response?.patch ?? "", "base64");
}

const patchReply = (review, patch, more = {}) =>
  JSON.stringify({
    ...review,
    response: {
      uid: review.request.uid,
      allowed: true,
      patchType: "JSONPatch",
      patch: btoa(JSON.stringify(patch)),
      ...more,
    },
  });

test("a Secret loses its values, however short, and keeps its keys", () => {
  const applied = JSON.stringify(secret({ stringData: { old: "earlier" } }));
  const object = secret(
    { data: { a: btoa("x"), empty: "" }, stringData: { b: 7 } },
    { annotations: { [LAST_APPLIED]: applied } },
  );
  const before = structuredClone(object);
  expect(redactObject(object)).toEqual(
    secret(
      { data: { a: "[redacted]", empty: "" }, stringData: { b: "[redacted]" } },
      { annotations: { [LAST_APPLIED]: applied.replace("earlier", "[redacted]") } },
    ),
  );
  expect(object).toEqual(before);
});

test.each([
  [{ env: [{ name: "DB_PASSWORD", value: "S" }] }],
  [{ spec: { apiKey: "S", clientSecret: "S" }, status: { token: "S" } }],
  [{ args: ["--db-password=S", "--token", "S"] }],
  [{ url: "postgres://app:S@db/shop" }],
  [{ data: { "app.yaml": "db:\n  password: S\n  port: 5432\n" } }],
  [{ headers: [{ name: "Authorization", value: "S" }] }],
])("passwords and tokens outside Secrets are found: %j", (object) => {
  expect(redactObject(object)).toEqual(JSON.parse(JSON.stringify(object).replace(/\bS\b/g, "[redacted]")));
});

test("what only points at a secret is left alone", () => {
  const pod = {
    metadata: {
      labels: { "needs-token": "yes" },
      annotations: { note: "ask for the token: it is in the vault" },
    },
    automountServiceAccountToken: true,
    volumes: [{ secret: { secretName: "db" } }],
    args: ["--token=$(TOKEN)", "--token-file=/etc/token", "--use-token", "--verbose"],
    env: [{ name: "PASSWORD", valueFrom: { secretKeyRef: { name: "db", key: "password" } } }],
  };
  expect(redactObject(pod)).toBe(pod);
});

test("a Secret's values leave patches, echoes, messages, warnings and failure text", () => {
  const review = admissionReview({
    object: secret({ data: { a: btoa("first-planted") } }),
    oldObject: secret({ data: { a: btoa("older-planted") } }),
  });
  const patch = [
    { op: "add", path: "/data/b", value: btoa("added-planted") },
    { op: "add", path: "/stringData", value: { c: "plain-planted" } },
    {
      op: "add",
      path: "/metadata/annotations",
      value: {
        copy: "first-planted",
        [LAST_APPLIED]: JSON.stringify(secret({ stringData: { d: "applied-planted" } })),
      },
    },
  ];
  const text = everythingAbout("mutating", review, {
    body: patchReply(review, patch, {
      warnings: ["was older-planted"],
      status: { message: `is ${btoa("first-planted")}` },
    }),
    failure: { message: "saw added-planted", stack: "Error: plain-planted\n at x" },
  });
  expect(text).toContain("was [redacted]");
  expect(text).not.toContain("planted");
  for (const value of ["first", "older", "added"]) expect(text).not.toContain(btoa(`${value}-planted`));
});

test("a patch that sets a password is redacted, by the name that the value sits beside", () => {
  const review = admissionReview({ object: { kind: "Pod", env: [{ name: "API_TOKEN" }, { name: "MODE" }] } });
  const patch = [
    { op: "add", path: "/env/0/value", value: "xyz" },
    { op: "add", path: "/env/1/value", value: "fast" },
  ];
  const text = everythingAbout("mutating", review, { body: patchReply(review, patch) });
  expect(text).toContain('"fast"');
  expect(text).not.toContain("xyz");
});

test("a reply that is cut short or cannot be applied gives nothing away", () => {
  const review = admissionReview({ object: secret({}) });
  const body = patchReply(review, [{ op: "add", path: "/data/a", value: "unapplied-planted" }]);
  expect(everythingAbout("mutating", review, { body })).not.toContain("planted");
  const { patch } = JSON.parse(body).response;
  expect(everythingAbout("mutating", review, { body: body.slice(0, -3) })).not.toContain(patch.slice(40, 70));
});

test("a token is hidden whole and in the parts that a handler cuts from it, but its user is not", () => {
  const review = tokenReview("ldap:a-long-user-name:pass:w0rd");
  const status = { authenticated: true, user: { username: "ldap:a-long-user-name" } };
  const text = everythingAbout("authenticating", review, { body: JSON.stringify({ ...review, status }) });
  expect(text).not.toContain("w0rd");
  expect(text).toContain('"user":"ldap:a-long-user-name"');
  expect(scrub("bind failed for pass:w0rd")).toBe("bind failed for [redacted]");
});

test("free text is scrubbed of each spelling, line and cut-off beginning", () => {
  const key = `-----BEGIN KEY-----\n${"k3y".repeat(20)}\n-----END KEY-----\n`;
  const quoted = `it's "quoted" \\ planted`;
  rememberSecrets(secret({ stringData: { key, quoted, short: "abcd" } }));
  const printed = [
    key,
    JSON.stringify({ key, quoted }),
    inspect({ key, quoted }),
    encodeURIComponent(quoted),
    key.slice(0, 45),
  ];
  for (const line of printed.join("\n").split("\n")) expect(scrub(line)).not.toMatch(/k3y|planted/);
  expect(scrub(btoa(quoted))).toBe("[redacted]");
  expect(scrub("abcd, but not abcdef")).toBe("[redacted], but not abcdef");
});

test("the memory of secrets is bounded, and keeps those seen last", () => {
  const memory = new SecretMemory();
  const large = (index) => `${index}-`.padEnd(2 ** 20, "x");
  for (let index = 0; index < 20; index++) {
    memory.add(large(index));
    memory.add("in-steady-use");
  }
  expect(memory.scrub(`${large(19)} in-steady-use`)).toBe("[redacted] [redacted]");
  expect(memory.scrub(large(0))).toHaveLength(2 ** 20);
});

test("a plain word in a Secret is hidden beside it, but not in names, other objects or event types", () => {
  const own = secret({ stringData: { a: "error" } }, { name: "error", annotations: { copy: "error" } });
  expect(redactObject(own).metadata).toEqual({ name: "error", annotations: { copy: "[redacted]" } });
  expect(redactObject({ level: "error" })).toEqual({ level: "error" });
  expect(scrubValue({ event: "error", message: "error" })).toEqual({ event: "error", message: "[redacted]" });
});
