import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { afterAll, afterEach, expect, test } from "vitest";
import { awaitBootstrap } from "../../lab/cluster/bootstrap.js";
import { FAULTS, faultNamed, matchesSignature } from "../../lab/faults/table.js";
import { packageFile } from "../../lab/system/package-files.js";
import { labWith } from "./support.js";

const example = (name) => readFileSync(packageFile("build/crd-conversion", name), "utf8");
const { lab, send } = await labWith({
  "setup.yaml": example("setup.yaml"),
  "convert.ts": example("webhook.ts"),
  "webhook.ts": `
    import { allow, authenticated, authenticating, authorizing } from "hooklab";
    import convert from "./convert.js";
    export default [
      convert,
      authenticating({ name: "tokens.test.local", handle: () => authenticated({ username: "ada" }) }),
      authorizing({
        name: "access.test.local",
        failurePolicy: "Deny",
        matchConditions: [{ expression: "request.user == 'bob'" }],
        handle: () => allow(),
      }),
    ];`,
});
afterEach(() => lab.methods.clearFaults({}));
afterAll(() => lab.close());

const BACKEND = {
  apiVersion: "academy.local/v2",
  kind: "Backend",
  metadata: { name: "db" },
  spec: { host: "db", port: 5432 },
};

/** A request for each kind of hook. A new token each time, because the apiserver remembers good ones. */
const ASK = {
  converting: () => send(BACKEND),
  authenticating: () =>
    lab.cluster.request("GET", "/version", { headers: { authorization: `Bearer ${randomUUID()}` } }),
  authorizing: () =>
    lab.cluster.request("GET", "/api/v1/namespaces", { headers: { "impersonate-user": "bob" } }),
};

// Left out for their waits: 30 s for a silent converter or authenticator, and 4 s of retries after these errors.
const SLOW = {
  converting: ["latency", "hang", "stalled-handshake"],
  other: ["latency", "hang", "stalled-handshake", "http-500", "reset"],
};
// Each of these restarts the apiserver twice, so one stands for both.
const RESTARTING = ["no-such-host", "expired-ca"];

const faultsFor = (kind) =>
  FAULTS.filter(
    ({ kinds, name }) => kinds.includes(kind) && name !== "lockout" && !RESTARTING.includes(name),
  ).filter(({ name }) => !(SLOW[kind] ?? SLOW.other).includes(name));

async function meet(kind, name) {
  await awaitBootstrap(lab.cluster);
  await lab.methods.injectFault({ name });
  const response = await ASK[kind]();
  await lab.methods.clearFaults({});
  expect((await ASK[kind]()).message).toBe("");
  return response;
}

test.each(faultsFor("converting"))("$name fails a conversion", async (fault) => {
  const { message } = await meet("converting", fault.name);
  expect(message).toContain("conversion webhook for academy.local/v2, Kind=Backend failed");
  const own = { "handler-crash": "the handler threw", "missing-response": "no response provided" }[
    fault.name
  ];
  expect(own ? message.includes(own) : matchesSignature(fault, message), message).toBe(true);
});

test.each(faultsFor("authenticating"))("$name turns a good token into a bare 401", async ({ name }) => {
  expect(await meet("authenticating", name)).toMatchObject({ status: 401, message: "Unauthorized" });
});

test.each(faultsFor("authorizing"))("$name refuses what the authorizer would allow", async (fault) => {
  const { status, message } = await meet("authorizing", fault.name);
  if (fault.name === "handler-crash") expect(message).toContain("the handler threw");
  else expect([status, matchesSignature(fault, message)], message).toEqual([500, true]);
});

test("expired-ca reaches all three, through a restart of the apiserver", async () => {
  await lab.methods.injectFault({ name: "expired-ca" });
  for (const kind of ["converting", "authorizing"]) {
    expect(matchesSignature(faultNamed("expired-ca"), (await ASK[kind]()).message)).toBe(true);
  }
  expect((await ASK.authenticating()).status).toBe(401);
  await lab.methods.clearFaults({});
  for (const ask of Object.values(ASK)) expect((await ask()).message).toBe("");
});

test("no-such-host can be aimed at the converter alone", async () => {
  const hook = lab.workspace.hooks.find(({ kind }) => kind === "converting").name;
  await lab.methods.injectFault({ name: "no-such-host", hook });
  expect((await ASK.converting()).message).toContain("no such host");
  expect((await ASK.authorizing()).status).toBe(200);
});

test("a delay is forecast against each kind's own timeout", async () => {
  const { forecast } = await lab.methods.injectFault({ name: "latency", delayMs: 15_000 });
  expect(forecast).toEqual([
    "backends.academy.local: decisions are right, but late",
    "tokens.test.local: decisions are right, but late",
    expect.stringContaining("access.test.local: users other than the admin get 500"),
  ]);
});

test("faults and drills that need an admission hook say so", async () => {
  await expect(lab.methods.injectFault({ name: "garbled-ca-bundle" })).rejects.toThrow(
    "garbled-ca-bundle needs a validating or mutating hook, and the lab has none.",
  );
  await expect(lab.methods.runMatrix({})).rejects.toThrow("the lab has no validating or mutating hook");
});
