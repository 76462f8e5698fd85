import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { explain, hintFor } from "../../lab/diagnosis/explain/explain.js";
import { folderWith, hooklab } from "../support/cli.js";

const failed = (text) => `Internal error occurred: failed calling webhook "pods.example.com": ${text}`;
const called = (text) => failed(`failed to call webhook: ${text}`);
const posted = (text) => called(`Post "https://hook.example.com:443/validate?timeout=10s": ${text}`);
const x509 = (text) => posted(`tls: failed to verify certificate: x509: ${text}`);
const invalid = (text) => failed(`received invalid webhook response: ${text}`);
const denied = (text) => `admission webhook "pods.example.com" denied the request${text}`;
const converted = (text) => `conversion webhook for example.com/v1, Kind=Widget ${text}`;
const missing = (path) =>
  `Internal error occurred: add operation does not apply: doc is missing path: "${path}": missing value`;
const names = (text) => explain(text).map(({ name }) => name);

const SAMPLES: [string, string[]][] = [
  [invalid('expected response.uid="7c1f", got "9a2b"'), ["wrong-uid"]],
  [invalid('expected response.uid="7c1f", got ""'), ["missing-uid"]],
  [
    invalid("expected webhook response of admission.k8s.io/v1, Kind=AdmissionReview, got /, Kind="),
    ["missing-kind", "missing-api-version"],
  ],
  [
    invalid(
      "expected webhook response of admission.k8s.io/v1, Kind=AdmissionReview, got /, Kind=AdmissionReview",
    ),
    ["missing-api-version"],
  ],
  [invalid("webhook returned response.patchType but not response.patch"), ["patch-type-without-patch"]],
  [invalid("validating webhook may not return response.patchType"), ["patch-from-validator"]],
  [failed('unsupported patch type "application/json-patch+json"'), ["unsupported-patch-type"]],
  [called("illegal base64 data at input byte 57"), ["patch-not-base64"]],
  [
    called("converting (v1.AdmissionReview) to (v1beta1.AdmissionReview): unknown conversion"),
    ["wrong-review-version"],
  ],
  [
    called(
      "json: cannot unmarshal string into Go struct field AdmissionResponse.response.allowed of type bool",
    ),
    ["wrong-field-type"],
  ],
  [called("couldn't get version/kind; json parse error: unexpected end of JSON input"), ["broken-json"]],
  [
    called(
      'an error on the server ("dial tcp 10.0.0.9:5432: connect: connection refused") has prevented the request from succeeding',
    ),
    ["http-500"],
  ],
  [
    called(
      'an error on the server ("The program exited with status 1: EOF") has prevented the request from succeeding',
    ),
    ["program-down"],
  ],
  [called("unknown"), ["http-status"]],
  [called("the server reported a conflict"), ["http-status"]],
  [
    converted("failed: the server responded with the status code 410 but did not return more"),
    ["http-status"],
  ],
  [posted("use of closed network connection"), ["closed-early"]],
  [posted("context canceled"), ["caller-gave-up"]],
  [posted("No agent available"), ["tunnel-failed"]],
  [posted("proxy error from 127.0.0.1:6443 while dialing 10.42.0.8:9443, code 502"), ["tunnel-failed"]],
  [posted("proxyconnect tcp: dial tcp 10.0.0.3:3128: connect: connection refused"), ["tunnel-failed"]],
  [posted("Address is not allowed"), ["address-not-allowed"]],
  [posted('net/http: HTTP/1.x transport connection broken: malformed HTTP response "x"'), ["malformed-http"]],
  // What no table knows is put down to its layer, and to nothing more exact.
  [posted("socket: too many open files"), ["connection-failed"]],
  [posted("Unauthorized"), ["connection-failed"]],
  [converted('failed: Post "https://a.example.com/": something new'), ["connection-failed"]],
  ['[invalid bearer token, Post "https://a.example.com/": something new]', ["connection-failed"]],
  ['Internal Server Error: "/api": Post "https://a.example.com/": something new', ["connection-failed"]],
  [
    called("unexpected error when reading response body. Please retry. Original error: new"),
    ["connection-failed"],
  ],
  [posted("remote error: tls: internal error"), ["tls-failed"]],
  [x509("unhandled critical extension"), ["tls-failed"]],
  [called("members only"), ["unknown-failure"]],
  [invalid("something new"), ["unknown-failure"]],
  ['Post "https://example.com/": something new', []],
  [
    called("couldn't get version/kind; json parse error: invalid character '{' after top-level value"),
    ["not-one-object"],
  ],
  [called("converting (v1.Status) to (v1.AdmissionReview): unknown conversion"), ["wrong-review-kind"]],
  ...[
    called("json: cannot unmarshal string into Go struct field Status.response.status.code of type int32"),
    "[invalid bearer token, json: cannot unmarshal number into Go struct field UserInfo.status.user.uid of type string]",
    converted(
      "failed: json: cannot unmarshal string into Go struct field ConversionResponse.response.result of type v1.Status",
    ),
  ].map((message) => [message, ["wrong-field-type"]]),
  [converted("failed: no response provided"), ["missing-response"]],
  [
    converted("returned invalid metadata: metadata.labels[a] must be a string, but is int64"),
    ["conversion-invalid-metadata"],
  ],
  ['namespaces "shop" not found', ["namespace-not-found"]],
  ...[
    ["the handler's process exited with status 3 before it answered", "handler-crash"],
    ["the handler returned a string: return allow() or deny(message)", "handler-crash"],
    ["the handler did not answer within the hook's timeout of 2 s; look for an endless loop", "hang"],
  ].map(([words, cause]) => [`admission webhook "a.example.com" denied the request: ${words}`, [cause]]),
  [
    called(
      "unexpected error when reading response body. Please retry. Original error: context deadline exceeded",
    ),
    ["hang"],
  ],
  [
    posted("context deadline exceeded"),
    ["hang", "stalled-handshake", "unreachable", "retried-until-timeout"],
  ],
  [posted("net/http: TLS handshake timeout"), ["stalled-handshake"]],
  [posted("dial tcp 10.0.0.7:443: connect: connection refused"), ["refuse", "lockout"]],
  [posted("dial tcp 10.0.0.7:443: i/o timeout"), ["unreachable"]],
  [posted("dial tcp: lookup host.k3d.internal on 10.43.0.10:53: no such host"), ["no-such-host"]],
  [posted("EOF"), ["closed-early"]],
  [posted('service "hook" not found'), ["service-not-found"]],
  [posted('no endpoints available for service "hook"'), ["no-endpoints"]],
  [posted("tls: failed to parse certificate from server: x509: negative serial number"), ["negative-serial"]],
  [
    posted(
      "tls: failed to parse certificate from server: x509: invalid RDNSequence: invalid attribute value: invalid PrintableString",
    ),
    ["malformed-certificate"],
  ],
  [
    x509(
      'certificate signed by unknown authority (possibly because of "x509: cannot verify signature: insecure algorithm SHA1-RSA" while trying to verify candidate authority certificate "ca")',
    ),
    ["weak-signature"],
  ],
  [x509("certificate relies on legacy Common Name field, use SANs instead"), ["cn-only"]],
  [x509("certificate signed by unknown authority"), ["unknown-ca", "missing-intermediate"]],
  [
    x509('certificate signed by unknown authority (possibly because of "x509: ECDSA verification failure")'),
    ["unknown-ca"],
  ],
  [
    x509(
      "certificate has expired or is not yet valid: current time 2026-03-02T10:00:00Z is after 2026-03-01T10:00:00Z",
    ),
    ["expired-cert", "expired-ca"],
  ],
  [x509("cannot validate certificate for 10.0.0.7 because it doesn't contain any IP SANs"), ["wrong-san"]],
  [missing("/metadata/annotations/seen"), ["patch-missing-parent"]],
  [missing("/metadata/labels/example.com/team"), ["patch-unescaped-slash", "patch-missing-parent"]],
  ['Pod "web" is invalid: spec.containers[2].name: Duplicate value: "sidecar"', ["not-idempotent"]],
  [
    `pods "web" is forbidden: expression 'object.metadata.labels['a'] == 'b'' resulted in error: no such key: labels`,
    ["match-condition-error"],
  ],
  [denied(" without explanation"), ["denied-without-explanation"]],
  [denied(": the registry said: connect: connection refused"), ["denied"]],
  [denied(": the handler threw TypeError: x is null"), ["handler-crash"]],
  [
    converted("failed: 0-length response with status code: 200 and content type: application/json"),
    ["empty-body"],
  ],
  [converted("failed: no port in address"), ["conversion-failed"]],
  [converted("returned 0 objects, expected 2"), ["conversion-wrong-count"]],
  ["error: You must be logged in to the server (Unauthorized)", ["unauthorized"]],
  [
    "Unable to connect to the server: x509: certificate signed by unknown authority",
    ["apiserver-unreachable"],
  ],
];

describe.each(SAMPLES)("%s", (message, causes) => {
  test("is explained as it is, escaped, coloured and inside an event", () => {
    const forms = [
      message,
      JSON.stringify({ kind: "Status", message }),
      JSON.stringify(JSON.stringify(message)),
      `\u001b[31mError from server\u001b[0m: error when creating "pod.yaml": ${message}\r\n`,
      `Warning  FailedCreate  12s (x14 over 53s)  replicaset-controller  Error creating: ${message}`,
      `    message: '${message.replaceAll("'", "''")}'`,
    ];
    expect(forms.map(names)).toEqual(forms.map(() => causes));
  });
});

test("wrapping at any width changes nothing", () => {
  fc.assert(
    fc.property(
      fc.constantFrom(...SAMPLES),
      fc.integer({ min: 5, max: 120 }),
      fc.constantFrom("\n", "\r\n    ", "\n> ", " │\n│ "),
      ([message, causes], width, gap) => {
        expect(names(message.replace(new RegExp(`.{${width}}`, "g"), `$&${gap}`))).toEqual(causes);
      },
    ),
    { seed: 7, numRuns: 300 },
  );
});

test("each error of a log is explained, once", () => {
  const log = [denied(": no"), invalid('expected response.uid="a", got ""'), posted("EOF"), posted("EOF")];
  expect(names(log.join("\n"))).toEqual(["denied", "missing-uid", "closed-early"]);
});

test("other events in the same listing are passed over", () => {
  const probe = "Readiness probe failed: dial tcp 10.1.0.4:8080: connect: connection refused";
  const messages = [probe, `Error creating: ${posted("EOF")}`, probe, missing("/metadata/labels/a")];
  const table = messages.map((message) => `3s   Warning   Failed   pod/web   ${message}`).join("\n");
  const json = JSON.stringify({ items: messages.map((message) => ({ kind: "Event", message })) }, null, 4);
  for (const listing of [table, json])
    expect(names(listing)).toEqual(["closed-early", "patch-missing-parent"]);
});

test("a hint is one line, and an ordinary refusal gets none", () => {
  expect(hintFor(invalid('expected response.uid="a", got "b"'))).toMatch(
    /^[^\n]*\(wrong-uid\)\. Copy `request\.uid`[^\n]*$/,
  );
  expect(hintFor(x509("certificate signed by unknown authority"))).toContain(
    "(unknown-ca), or else missing-intermediate",
  );
  const ordinary = [
    denied(": x509: certificate signed by unknown authority"),
    'Pod "a" is invalid: spec.containers: Required value',
    "",
  ];
  expect(ordinary.map(hintFor)).toEqual([undefined, undefined, undefined]);
});

describe("the command, with no lab", () => {
  const run = (args, input = "") => hooklab(["explain", ...args], { cwd: folderWith(), input });

  test("takes words, and says how to tell the causes apart", async () => {
    const { stdout, exitCode } = await run(["x509:", "certificate", "signed", "by", "unknown", "authority"]);
    expect(exitCode).toBe(0);
    expect(stdout).toMatch(
      /^2 causes fit[\s\S]*unknown-ca: [\s\S]*tell +`openssl s_client[\s\S]*hooklab fault missing-intermediate/,
    );
  });

  test("takes standard input", async () => {
    const { stdout } = await run(["--json"], posted("EOF"));
    expect(JSON.parse(stdout).causes).toMatchObject([
      { name: "closed-early", fix: expect.stringContaining("90 s") },
    ]);
  });

  test("exits 2 for text that it does not know, and for none", async () => {
    const [unknown, none] = await Promise.all([run(["hello"]), run([])]);
    expect([unknown.exitCode, unknown.stderr]).toEqual([
      2,
      expect.stringContaining("No known webhook error"),
    ]);
    expect([none.exitCode, none.stderr]).toEqual([
      2,
      expect.stringContaining("There is no text to explain."),
    ]);
  });
});
