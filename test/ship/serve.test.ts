import { once } from "node:events";
import { Agent } from "node:https";
import { connect } from "node:net";
import { connect as connectSecurely } from "node:tls";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { CLI, folderWith, hooklab } from "../support/cli.js";
import { authority, leafWith, mountedSecret, reviewOf, startServer } from "./served.js";

const WEBHOOK = `
import { allow, deny, mutating, validating } from "hooklab";
let release: () => void;
export default [
  validating({ name: "check.test.local", path: "/check", resources: ["pods"], async handle({ object }: any) {
    switch (object.metadata.name) {
      case "bad": return deny("no, thanks");
      case "leak": throw new Error("cannot use " + atob(object.data.password));
      case "stray": Promise.reject(new Error("forgotten")); break;
      case "held": console.log('{"event":"holding"}'); await new Promise<void>((done) => (release = done)); break;
      case "slow": await new Promise((done) => setTimeout(done, 5));
    }
    return allow();
  } }),
  mutating({ name: "label.test.local", path: "/label", resources: ["pods"], handle({ object }: any) {
    object.metadata.labels = { seen: "yes" };
  } }),
];
process.on("SIGUSR2", () => release());
setInterval(() => {}, 1000);`;

const named = (name, rest = {}) => reviewOf({ metadata: { name }, ...rest });
const responseOf = ({ content }) => JSON.parse(content).response;
const serve = (files, ...args) =>
  startServer([CLI, "serve", ...args], { cwd: folderWith({ "webhook.ts": WEBHOOK, ...files }) });

/** Calls without pause on kept-alive connections and on new ones, until `stop`. */
function startLoad(server) {
  const agent = new Agent({ keepAlive: true });
  const load = { answered: 0, errors: [], running: true };
  const callers = [agent, agent, agent, false].map(async (agent) => {
    while (load.running) {
      try {
        expect(responseOf(await server.send("/check", named("slow"), { agent })).allowed).toBe(true);
        load.answered++;
      } catch (error) {
        load.errors.push(error.code ?? error.message);
        return;
      }
    }
  });
  const stop = async () => {
    load.running = false;
    await Promise.all(callers);
    agent.destroy();
  };
  return Object.assign(load, { stop });
}

describe("a running server", () => {
  let server: Awaited<ReturnType<typeof serve>>;
  beforeAll(async () => {
    server = await serve({ "package.json": '{"type":"module"}' });
  });
  afterAll(() => server.child.kill("SIGKILL"));

  it("decides, logs each call as JSON and counts it", async () => {
    expect(responseOf(await server.send("/check?timeout=10s", named("bad")))).toMatchObject({
      uid: "u-1",
      allowed: false,
      status: { code: 403, message: "no, thanks" },
    });
    expect(atob(responseOf(await server.send("/label", named("a\nb"))).patch)).toContain('"seen":"yes"');
    expect((await server.send("/check", { kind: "Pod" })).status).toBe(400);

    await expect
      .poll(() => server.logs("call"))
      .toMatchObject([
        {
          time: expect.toSatisfy((time) => new Date(time).toISOString() === time),
          level: "info",
          hook: "check.test.local",
          operation: "CREATE",
          namespace: "tenant",
          name: "bad",
          decision: "denied",
        },
        { hook: "label.test.local", name: "a\nb", decision: "patched" },
      ]);
    const { content } = await server.send("/metrics");
    expect(content).toContain(
      'hooklab_call_duration_seconds_count{hook="check.test.local",kind="validating",decision="denied"} 1',
    );
    expect(content).toContain('hooklab_refused_requests_total{status="400"} 1');
    expect(content).toMatch(/^hooklab_certificate_expiry_timestamp_seconds \d{10}$/m);
    expect(content).toContain("process_resident_memory_bytes");
  });

  it("listens on loopback, is healthy, and keeps connections for longer than the apiserver's 90 s", async () => {
    expect(server.url).toMatch(/^https:\/\/127\.0\.0\.1:/);
    expect((await server.send("/healthz")).status).toBe(200);
    const { status, headers } = await server.send("/readyz", undefined, {
      agent: new Agent({ keepAlive: true }),
    });
    expect(status).toBe(200);
    expect(Number(headers["keep-alive"].replace("timeout=", ""))).toBeGreaterThan(90);
  });

  it("denies when the handler throws, and logs its line but not the Secret", async () => {
    const secret = named("leak", { kind: "Secret", data: { password: btoa("correct-horse") } });
    expect(responseOf(await server.send("/check", secret)).allowed).toBe(false);
    await expect
      .poll(() => server.logs("call").at(-1))
      .toMatchObject({
        level: "error",
        decision: "failed",
        message: expect.stringContaining("cannot use [redacted]"),
        stack: expect.stringContaining("webhook.ts:8"),
      });
    expect(server.output()).not.toContain("correct-horse");
  });

  it("denies an object too deep to copy, and refuses one past 7 MiB", async () => {
    const withSpec = (spec) => JSON.stringify(named("odd", { spec: "?" })).replace('"?"', spec);
    const deep = await server.send("/label", withSpec("[".repeat(200_000) + "]".repeat(200_000)));
    expect([deep.status, responseOf(deep).allowed]).toEqual([200, false]);
    const headers = { "content-length": 7 * 2 ** 20 + 1 };
    expect((await server.send("/label", "{", { headers })).status).toBe(413);
  });

  it("outlives a promise that nobody awaited", async () => {
    await server.send("/check", named("stray"));
    await expect.poll(() => server.logs("unhandled-rejection")).toMatchObject([{ message: "forgotten" }]);
    expect((await server.send("/readyz")).status).toBe(200);
  });

  it("follows the kubelet's symlink swap under load, and passes over a broken pair", async () => {
    const load = startLoad(server);
    const servedSerial = async () => (await server.send("/healthz")).serial;
    const good = await leafWith({ serial: 0x11n });
    server.secret.update(good);
    await expect.poll(servedSerial).toBe("11");

    server.secret.update({ cert: (await leafWith()).cert, key: good.key });
    await expect.poll(() => server.logs("certificate").at(-1).message).toContain("is not the key of");
    expect(await servedSerial()).toBe("11");

    server.secret.update(await leafWith({ serial: 0x12n }));
    await expect.poll(servedSerial).toBe("12");
    await load.stop();
    expect(load.errors).toEqual([]);
    expect(load.answered).toBeGreaterThan(0);
  });

  it("refuses TLS 1.1, after a rotation too", async () => {
    const old = { minVersion: "TLSv1.1", maxVersion: "TLSv1.1", ciphers: "DEFAULT@SECLEVEL=0" };
    await expect(server.send("/healthz", undefined, old)).rejects.toThrow(/alert protocol version/);
  });
});

it("drains on SIGTERM: unready at once, no call lost, and no wait for idle connections", async () => {
  const server = await serve({}, "--drain-delay=1s");
  await server.send("/healthz", undefined, { agent: new Agent({ keepAlive: true }) });
  await once(
    connect(new URL(server.url).port, "127.0.0.1").on("error", () => {}),
    "connect",
  );
  // Go dials spare connections, and may never send anything on one.
  await once(
    connectSecurely({ host: "127.0.0.1", port: new URL(server.url).port, ca: authority.cert }).on(
      "error",
      () => {},
    ),
    "secureConnect",
  );
  const held = server.send("/check", named("held"));
  const load = startLoad(server);
  await expect.poll(() => load.answered > 20 && server.logs("holding").length).toBe(1);

  process.kill(server.child.pid, "SIGTERM");
  await expect.poll(async () => (await server.send("/readyz")).status).toBe(503);
  // A Service sends nothing new to an unready Pod, but what it sent before must be answered.
  const answeredBefore = load.answered;
  await expect.poll(() => load.answered).toBeGreaterThan(answeredBefore + 8);
  await load.stop();
  await expect.poll(() => server.send("/healthz").catch((error) => error.code)).toBe("ECONNREFUSED");
  process.kill(server.child.pid, "SIGUSR2");

  expect(responseOf(await held).allowed).toBe(true);
  expect(load.errors).toEqual([]);
  expect((await server.child).exitCode).toBe(0);
  expect(server.logs("stopped")).toMatchObject([{ cutConnections: 0 }]);
  expect(server.logs("call")).toHaveLength(load.answered + 1);
});

it("serves on when its log can no longer be written", async () => {
  const server = await serve({});
  server.child.stdout.destroy();
  // A refusal is logged at once.
  for (const _ of [1, 2, 3]) expect((await server.send("/check", {})).status).toBe(400);
  expect(responseOf(await server.send("/check", named("fine"))).allowed).toBe(true);
  server.child.kill("SIGTERM");
  expect((await server.child).exitCode).toBe(0);
});

it("logs the text of denials on request, and fails open on request", async () => {
  const server = await serve({}, "--log=reasons", "--fail-open");
  await server.send("/check", named("bad"));
  expect(responseOf(await server.send("/check", named("leak"))).allowed).toBe(true);
  server.child.kill("SIGINT");
  expect((await server.child).exitCode).toBe(0);
  expect(server.logs("call")).toMatchObject([{ message: "no, thanks" }, { decision: "failed" }]);
});

it.each([
  ["no certificate", WEBHOOK, "missing", "Cannot read missing/tls.crt"],
  ["a syntax error", "\nexport default {{", undefined, "webhook.ts:2: "],
])("does not start with %s", async (_case, source, folder, message) => {
  const certDir = folder ?? mountedSecret(await leafWith()).folder;
  const { exitCode, stderr } = await hooklab(["serve", "--port=0", `--cert-dir=${certDir}`], {
    cwd: folderWith({ "webhook.ts": source }),
  });
  expect(exitCode).toBe(2);
  expect(stderr).toContain(message);
  expect(stderr).not.toMatch(/^\s+at /m);
});
