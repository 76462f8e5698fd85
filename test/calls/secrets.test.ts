import { inspect } from "node:util";
import { expect, test } from "vitest";
import { describeCall } from "../../lab/calls/describe.js";
import { SecretMemory } from "../../lab/calls/secret-memory.js";
import { redactObject, rememberSecrets, scrub, scrubValue } from "../../lab/calls/secrets.js";
import { admissionReview, tokenReview } from "../../lab/testing/index.js";

const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";
const ODD = `a<b&it's"grün`;
const PHRASE = "correct horse battery staple";
const secret = (fields, metadata = {}) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name: "db", ...metadata },
  ...fields,
});

const pem = (label, body) => `-----BEGIN ${label}-----\n${body}-----END ${label}-----`;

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
  [{ env: ["DB_PASSWORD_PROD", "SECRET_KEY_BASE", "ENCRYPTION_KEY"].map((name) => ({ name, value: "S" })) }],
  [{ data: { list: '[{"password":"S"}]', script: 'connect({"password":"S"})' } }],
  [{ command: ["mysql", "-uroot", "-pS", "shop"] }],
  [{ command: ["curl", "-H", "Authorization: Bearer S", "-H", "X-Api-Key: S", "-u", "bob:S"] }],
  [{ command: ["redis-cli", "-h", "db", "-a", "S", "ping"] }],
  [{ command: ["sh", "-c", "app --password S; docker login -u bob -p 'S'; MYSQL_PWD=S mysql"] }],
])("passwords and tokens outside Secrets are found: %j", (object) => {
  expect(redactObject(object)).toEqual(
    JSON.parse(JSON.stringify(object).replace(/(?<=\b|-p)S\b/g, "[redacted]")),
  );
});

test.each([
  ['PASSWORD="two words" app', 'PASSWORD="[redacted]" app'],
  [`as eyJ${"h".repeat(20)}.eyJ${"c".repeat(40)}.${"s".repeat(40)} now`, "as [redacted] now"],
  [`ghp_${"t".repeat(36)}`, "[redacted]"],
  [pem("EC PRIVATE KEY", `${"M".repeat(64)}\nAQ==\n`), pem("EC PRIVATE KEY", "[redacted]")],
])("a secret is found by its form, under any name: %#", (note, expected) => {
  expect(redactObject({ note })).toEqual({ note: expected });
});

test("a Secret's value is hidden where it was copied into another object", () => {
  rememberSecrets(secret({ stringData: { pin: "S3cr3t-pw", other: "hunter2" } }));
  expect(redactObject({ env: [{ name: "DSN", value: "S3cr3t-pw" }], args: ["bob/hunter2"] })).toEqual({
    env: [{ name: "DSN", value: "[redacted]" }],
    args: ["bob/[redacted]"],
  });
});

test("common words and the names in a Secret are hidden in it, and nowhere else", () => {
  const values = {
    a: "true",
    b: "default",
    password: "postgres",
    namespace: "ingress-nginx",
    DB_PORT: "5432",
  };
  const data = Object.fromEntries(Object.entries(values).map(([key, value]) => [key, btoa(value)]));
  const own = secret({ data, stringData: { image: "registry.academy.local/private" } });
  expect(new Set(Object.values(redactObject(own).data))).toEqual(new Set(["[redacted]"]));
  const text = "true by default in ingress-nginx: registry.academy.local/web and postgres:16 on 5432";
  expect(scrub(text)).toBe(text);
});

test("a password that is the product's name leaves its image, labels and longer names whole", () => {
  const rest = { image: "minio/minio:1", labels: { app: "minio" }, claimName: "minio-data" };
  expect(redactObject({ password: "minio", note: "try minio.", ...rest })).toEqual({
    password: "[redacted]",
    note: "try [redacted].",
    ...rest,
  });
});

test("the plain lines of a file in a Secret are left in other objects", () => {
  const lines = ['"editable": false,', '"type": "prometheus",', "apiVersion: v1", "id: x9Fq27bbZ"];
  rememberSecrets(secret({ stringData: { file: lines.join("\n") } }));
  expect(redactObject(lines)).toEqual([...lines.slice(0, 3), "[redacted]"]);
  expect(lines.map(scrub)).toEqual(lines.map(() => "[redacted]"));
});

test("what only points at a secret is left alone", () => {
  const pod = {
    metadata: {
      labels: { "needs-token": "yes" },
      annotations: { note: "ask for the token: it is in the vault", "checksum/secret": "9f2c" },
    },
    automountServiceAccountToken: true,
    volumes: [{ secret: { secretName: "db" } }],
    args: ["--token=$(TOKEN)", "--token-file=/etc/token", "--use-token", "--verbose"],
    command: ["sh", "-c", 'mkdir -p /data && mysql -p"$PASSWORD" -P 3306 && app --tls-secret=web'],
    env: [
      { name: "PASSWORD", valueFrom: { secretKeyRef: { name: "db", key: "password" } } },
      { name: "DB_PASSWORD", value: "$(PASSWORD)" },
      { name: "DB_PASSWORD_FILE", value: "/run/db" },
      { name: "TOKEN_TTL", value: "1h" },
    ],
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

test.each([
  ["Go's JSON", String.raw`"a\u003cb\u0026it's\"gr${"ü"}n"`, '"[redacted]"'],
  ["Python's JSON", String.raw`"a<b&it's\"gr\u00fcn"`, '"[redacted]"'],
  [
    "Python's bytes",
    String.raw`{'k': b'a<b&it\'s"gr\xc3\xbcn', 'n': '\n'}`,
    String.raw`{'k': b'[redacted]', 'n': '\n'}`,
  ],
  ["JSON in JSON in a quotation", String.raw`\"a\\\\u003cb&it's\\\"gr\\u00fcn\"`, String.raw`\"[redacted]\"`],
  ["Go's %v", `map[k:[${[...Buffer.from(ODD)].join(" ")}] n:[1 2 3 4 5]]`, "map[k:[redacted] n:[1 2 3 4 5]]"],
  [
    "Go's %v of a raw object",
    `Raw:[${[...Buffer.from(`{"k":"${btoa(PHRASE)}"}`)].join(" ")}]`,
    "Raw:[redacted]",
  ],
  [
    "Go's %#v",
    `[]uint8{${[...Buffer.from(ODD)].map((byte) => `0x${byte.toString(16)}`).join(", ")}}`,
    "[]uint8[redacted]",
  ],
  ["Go's %x", Buffer.from(ODD).toString("hex"), "[redacted]"],
  ["Node's Buffer", inspect(Buffer.from(ODD)), "<Buffer [redacted]>"],
  ["a patch in base64", `patch=${btoa(`[{"value":"${btoa(PHRASE)}"}]`)}`, "patch=[redacted]"],
  ["a line that pprint wrapped", "       b'ttery staple',", "       b'[redacted]',"],
  ["nothing but a list item", "       'system:masters',", "       'system:masters',"],
])("a secret is found in %s", (_how, printed, shown) => {
  rememberSecrets(secret({ data: { odd: Buffer.from(ODD).toString("base64"), phrase: btoa(PHRASE) } }));
  expect(scrub(printed)).toBe(shown);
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
  const own = secret({ stringData: { a: "reload" } }, { name: "reload", annotations: { copy: "reload" } });
  expect(redactObject(own).metadata).toEqual({ name: "reload", annotations: { copy: "[redacted]" } });
  expect(redactObject({ level: "reload" })).toEqual({ level: "reload" });
  expect(scrubValue({ event: "reload", message: "reload" })).toEqual({
    event: "reload",
    message: "[redacted]",
  });
});
