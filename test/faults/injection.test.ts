import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { PROBE_MANAGER } from "../../lab/cluster/apply.js";
import { withOverrides } from "../../lab/drills/exclusive.js";
import { chance } from "../../lab/faults/chance.js";
import { FAULTS, matchesSignature } from "../../lab/faults/table.js";
import { configurationsPath } from "../../lab/registration/configurations.js";
import { settle } from "../../lab/registration/settle.js";
import { hooklab, save } from "../support/cli.js";
import { BAD, GOOD, labWith, SECRET, TWO_HOOKS } from "./support.js";

const { lab, directory, said, send } = await labWith(TWO_HOOKS, { watch: true });
afterEach(() => lab.methods.clearFaults({}));
afterAll(() => lab.close());

const inject = (name, options = {}) => lab.methods.injectFault({ name, ...options });
const active = async () => (await lab.methods.listFaults()).active.map(({ name }) => name);
const run = (...args) => hooklab(["fault", ...args], { cwd: directory });
const underPolicy = (failurePolicy) =>
  lab.registrar.adjust((target) => ({ ...target, hook: { ...target.hook, failurePolicy } }));

const isSilent = ({ signature }) => signature === "context deadline exceeded";

/** Shortens the timeout only for a fault that waits it out, so that a slow machine fails no other. */
const withTimeoutFor = (fault, body) =>
  withOverrides(lab, { timeoutSeconds: isSilent(fault) ? 1 : undefined }, body);

async function expectHealthy() {
  expect((await send(BAD)).message).toBe(
    'admission webhook "check.test.local" denied the request: it is bad',
  );
  expect((await send(SECRET)).body.metadata.labels).toEqual({ seen: "yes" });
}

// Written out apart from the table, so that a slip in either shows.
const MESSAGES = {
  "wrong-uid": /received invalid webhook response: expected response.uid="[\w-]{36}", got "[\w-]{36}"$/,
  "missing-uid": /expected response.uid="[\w-]{36}", got ""$/,
  "missing-response": /webhook response was absent$/,
  "missing-kind": /Kind=AdmissionReview, got admission.k8s.io\/v1, Kind=$/,
  "handler-crash": /denied the request: the handler threw TypeError/,
  "http-500": /an error on the server \("Internal Server Error"\)/,
  "http-404": /the server could not find the requested resource$/,
  "html-body": /couldn't get version\/kind; json parse error/,
  "truncated-body": /reading response body.*unexpected EOF$/,
  hang: /context deadline exceeded$/,
  refuse: /connect: connection refused$/,
  reset: /read: connection reset by peer$/,
  "stalled-handshake": /context deadline exceeded$/,
  "no-such-host": /lookup \S+\.invalid.*no such host$/,
  "expired-cert": /has expired or is not yet valid: current time \S+ is after/,
  "future-cert": /has expired or is not yet valid: current time \S+ is before/,
  "expired-ca": /has expired or is not yet valid: current time \S+ is after/,
  "wrong-san": /certificate is valid for 192.0.2.10, not 127.0.0.1$/,
  "cn-only": /relies on legacy Common Name field/,
  "unknown-ca": /signed by unknown authority$/,
  "missing-intermediate": /signed by unknown authority$/,
  "client-only-eku": /incompatible key usage$/,
  "plain-http": /server gave HTTP response to HTTPS client$/,
  "garbled-ca-bundle": /unable to parse bytes as PEM block$/,
  "patch-missing-parent": /doc is missing path: "\/metadata\/labels\/team"/,
  "patch-unescaped-slash": /doc is missing path: "\/metadata\/annotations\/example.com\/team"/,
  "patch-without-type": /returned response.patch but not response.patchType$/,
  "patch-from-validator": /validating webhook may not return response.patch$/,
  lockout: /failed calling webhook "guard.example.com".*connection refused$/,
};
const REFUSED_UNDER_IGNORE = ["handler-crash", "patch-missing-parent", "patch-unescaped-slash", "lockout"];
const FAILING = FAULTS.filter(({ name }) => name !== "latency");

describe.each(["Fail", "Ignore"])("under failurePolicy %s", (policy) => {
  // What it resolves with runs afterwards, and undoes it.
  beforeAll(() => underPolicy(policy));

  test.each(FAILING)("$name gives the apiserver's message and outcome", (fault) =>
    withTimeoutFor(fault, () => meet(fault)),
  );

  async function meet(fault) {
    await expectHealthy();
    await inject(fault.name);
    const objects = [
      ...(fault.kinds.includes("validating") ? [BAD] : []),
      ...(fault.kinds.includes("mutating") ? [SECRET] : []),
    ];
    const isRefused = policy === "Fail" || REFUSED_UNDER_IGNORE.includes(fault.name);
    // The lockout's dead webhook has a policy of its own, and races with the denial of BAD.
    const isLockout = fault.name === "lockout";
    if (!isLockout) expect(fault.outcomes[policy]).toBe(isRefused ? "refused" : "unchecked");
    for (const response of await Promise.all((isLockout ? [GOOD] : objects).map((one) => send(one)))) {
      if (isRefused) {
        expect(response.status).toBe(500);
        expect(response.message).toMatch(MESSAGES[fault.name]);
        expect(matchesSignature(fault, response.message)).toBe(true);
      } else {
        expect(response.status).toBe(201);
        expect(response.body.metadata.labels?.seen).toBeUndefined();
      }
    }
    await lab.methods.clearFaults({});
    await expectHealthy();
  }

  test("latency keeps the decision and makes it late", async () => {
    await inject("latency", { delayMs: 200 });
    const startedAt = performance.now();
    expect((await send(BAD)).message).toContain("it is bad");
    expect(performance.now() - startedAt).toBeGreaterThan(199);
  });
});

test("100 rounds in random order give no stale answer, and leave the stored keys alone", async () => {
  const stored = () =>
    ["ca.crt", "ca.key", "tls.crt", "tls.key"].map((name) =>
      readFileSync(join(directory, ".hooklab/pki", name), "utf8"),
    );
  const before = stored();
  // Each round of the other two would wait out a timeout. They get one each.
  const quick = FAILING.filter((fault) => !isSilent(fault));
  const rounds = Array.from(
    { length: 100 },
    (_, round) => quick[Math.floor(chance(7, round) * quick.length)],
  );
  rounds.splice(40, 2, ...FAILING.filter(isSilent));
  const play = async ({ name, kinds }) => {
    const object = kinds.includes("validating") ? GOOD : SECRET;
    // Several at once, so that the apiserver has a pool of connections to be stale with.
    const sendThree = async () =>
      (await Promise.all([1, 2, 3].map(() => send(object)))).map((one) => one.message);
    await inject(name);
    expect(await sendThree(), name).toEqual(Array(3).fill(expect.stringMatching(MESSAGES[name])));
    await lab.methods.clearFaults({});
    expect(await sendThree(), `after ${name}`).toEqual(["", "", ""]);
  };
  for (const fault of rounds) await withTimeoutFor(fault, () => play(fault));
  expect(stored()).toEqual(before);
});

describe("limits", () => {
  test("--once meets probes without being used up, and then one call", async () => {
    await inject("http-500", { once: true });
    expect((await send(GOOD, { fieldManager: PROBE_MANAGER })).status).toBe(500);
    expect([(await send(GOOD)).status, (await send(GOOD)).status]).toEqual([500, 201]);
    expect(said.findLast(({ event }) => event === "fault")).toMatchObject({ change: "spent", active: [] });
    const marks = said.filter(({ event }) => event === "call").map(({ fault }) => fault);
    expect(marks.slice(-2)).toEqual(["http-500", undefined]);
  });

  test("--rate picks the same calls for a seed, whatever probes come between", async () => {
    const pattern = async (seed, withProbes) => {
      await inject("reset", { rate: 0.3, seed });
      let failures = "";
      for (let call = 0; call < 30; call++) {
        if (withProbes) await send(GOOD, { fieldManager: PROBE_MANAGER });
        failures += (await send(GOOD)).ok ? "." : "x";
      }
      return failures;
    };
    const first = await pattern(5, false);
    expect(first.replaceAll(".", "")).toMatch(/^x{4,14}$/);
    expect(await pattern(5, true)).toBe(first);
    expect(await pattern(6, false)).not.toBe(first);
  });

  test("--for clears the fault by itself", async () => {
    await inject("expired-cert", { forMs: 50 });
    await expect.poll(active).toEqual([]);
    await expectHealthy();
  });

  test.each(["http-404", "no-such-host"])("--hook keeps %s from the other hook", async (name) => {
    await inject(name, { hook: "label.test.local" });
    expect((await send(SECRET)).message).toMatch(MESSAGES[name]);
    expect((await send(BAD)).message).toContain("it is bad");
  });
});

describe("several faults", () => {
  test("stack, and are cleared one by one", async () => {
    await inject("expired-cert");
    expect(await inject("wrong-uid")).toMatchObject({ replaced: [], maskedBy: ["expired-cert"] });
    expect((await send(GOOD)).message).toMatch(MESSAGES["expired-cert"]);
    await lab.methods.clearFaults({ name: "expired-cert" });
    expect((await send(GOOD)).message).toMatch(MESSAGES["wrong-uid"]);
  });

  test("replace each other where they conflict", async () => {
    await inject("expired-ca");
    expect((await inject("cn-only")).replaced).toEqual(["expired-ca"]);
    expect((await send(GOOD)).message).toMatch(MESSAGES["cn-only"]);
    expect(await active()).toEqual(["cn-only"]);
  });

  test("share a stage when they are aimed at different hooks", async () => {
    await inject("http-404", { hook: "check.test.local" });
    await inject("html-body", { hook: "label.test.local" });
    expect((await send(GOOD)).message).toMatch(MESSAGES["http-404"]);
    expect((await send(SECRET)).message).toMatch(MESSAGES["html-body"]);
  });
});

test("a call that is under way gets its answer when the certificate changes", async () => {
  const arrived = new Promise((resolve) => lab.listener.https.once("request", resolve));
  await inject("hang");
  const held = send(BAD);
  await arrived;
  await inject("wrong-san");
  await lab.methods.clearFaults({ name: "hang" });
  expect((await held).message).toContain("it is bad");
  expect((await send(GOOD)).message).toMatch(MESSAGES["wrong-san"]);
});

test("v1beta1 tolerates the faults that the table says it does", async () => {
  const undo = await lab.registrar.adjust((target) => ({
    ...target,
    hook: { ...target.hook, admissionReviewVersions: ["v1beta1"] },
  }));
  try {
    for (const { name } of FAULTS.filter((fault) => fault.toleratedByV1beta1)) {
      await inject(name);
      await expectHealthy();
    }
  } finally {
    await undo();
  }
});

test("a lockout blocks kube-system, and yields to a change of its failure policy", async () => {
  await inject("lockout");
  const account = {
    apiVersion: "v1",
    kind: "ServiceAccount",
    metadata: { name: "a", namespace: "kube-system" },
  };
  expect((await send(account)).message).toMatch(MESSAGES.lockout);
  await lab.cluster.expect("PATCH", configurationsPath("validating", "cluster-guard"), {
    headers: { "content-type": "application/json-patch+json" },
    body: [{ op: "replace", path: "/webhooks/0/failurePolicy", value: "Ignore" }],
  });
  await settle(lab.cluster);
  expect((await send(account)).status).toBe(201);
  await expectHealthy();
});

test("an edit with kubectl outlasts faults and drills that rewrite the configuration", async () => {
  const path = configurationsPath("validating", "hooklab");
  await lab.cluster.expect("PATCH", path, {
    headers: { "content-type": "application/json-patch+json" },
    body: [{ op: "replace", path: "/webhooks/0/failurePolicy", value: "Ignore" }],
  });
  try {
    const { forecast } = await inject("no-such-host");
    expect(forecast).toContain("check.test.local (failurePolicy Ignore): requests are admitted unchecked");
    expect((await send(BAD)).status).toBe(201);
    await lab.methods.clearFaults({});
    const { cells } = await lab.methods.runMatrix({ faults: ["expired-ca"] });
    expect(cells.map(({ outcome }) => outcome)).toEqual(["refused", "unchecked"]);
    expect((await lab.cluster.expect("GET", path)).webhooks[0].failurePolicy).toBe("Ignore");
    await expectHealthy();
  } finally {
    await lab.registrar.restore();
  }
});

test("the wait for a registration is not held up by a fault on a hook that matches it", async () => {
  const undo = await lab.registrar.adjust((target) => ({
    ...target,
    hook: { ...target.hook, resources: ["podtemplates"] },
  }));
  try {
    await inject("http-500");
    const { calls } = await lab.dispatcher.trace({ matches: () => true, quiet: true }, () =>
      settle(lab.cluster),
    );
    expect(new Set(calls.map(({ reply }) => reply.status))).toEqual(new Set([200]));
  } finally {
    await undo();
  }
});

test("faults survive a reload that changes the registration", async () => {
  await inject("garbled-ca-bundle", { hook: "label.test.local" });
  await inject("wrong-uid", { once: true });
  const from = said.length;
  save(join(directory, "webhook.ts"), TWO_HOOKS["webhook.ts"].replace('"secrets"', '"secrets", "services"'));
  await expect.poll(() => said.slice(from).some(({ event }) => event === "reload")).toBe(true);
  expect((await send(SECRET)).message).toMatch(MESSAGES["garbled-ca-bundle"]);
  expect((await send(GOOD)).message).toMatch(MESSAGES["wrong-uid"]);
});

describe("the command", () => {
  test("injects, lists and clears", async () => {
    const injected = await run("wrong-uid", "--for", "1m", "--hook", "check.test.local");
    expect(injected.stdout).toContain("check.test.local (failurePolicy Fail): requests are refused");
    expect((await send(GOOD)).message).toMatch(MESSAGES["wrong-uid"]);
    expect((await run("list")).stdout).toContain("Active: wrong-uid (on check.test.local, for 60s)");
    expect(JSON.parse((await run("clear", "--json")).stdout)).toEqual({ cleared: ["wrong-uid"] });
    await expectHealthy();
  });

  test("refuses a hook that the fault does not fit, and keeps what was active", async () => {
    await inject("http-500");
    const { exitCode, stderr } = await run("patch-without-type", "--hook", "check.test.local");
    expect(exitCode).toBe(2);
    expect(stderr).toContain(
      'patch-without-type needs a mutating hook, and "check.test.local" is validating.',
    );
    expect(await active()).toEqual(["http-500"]);
  });
});
