import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { CLI, folderWith, hooklab, save } from "../support/cli.js";
import { copyOfExample, spawnDev, startDev } from "../support/dev.js";
import { descendantsOf, stillRunning } from "../support/processes.js";

/** A lab's own temporary folder, to see that nothing stays in it. */
const withOwnTemp = () => ({ TMPDIR: folderWith() });
const leftIn = ({ TMPDIR }) => readdirSync(TMPDIR).filter((name) => name.startsWith("hooklab-"));

test("labs in two folders run at once, a second in one folder is refused, and both exits leave nothing", async () => {
  const deep = join(folderWith(), "a folder with spaces", "and 'quotes' $HOME", "x".repeat(120));
  cpSync(copyOfExample("memory-limit"), deep, { recursive: true });
  const env = withOwnTemp();
  const [killed, interrupted] = await Promise.all([
    startDev(deep, [], env),
    startDev(copyOfExample("memory-limit"), [], env),
  ]);
  expect((await killed.run(["try", "examples/nolimit.yaml"])).stdout).toContain("denied");
  expect(leftIn(env)).not.toEqual([]);

  const second = await hooklab(["dev"], { cwd: deep });
  expect([second.exitCode, second.stderr]).toEqual([
    2,
    expect.stringContaining(`A lab is already running in ${deep}`),
  ]);
  expect(existsSync(killed.ready.kubeconfig)).toBe(true);

  const watch = spawn(process.execPath, [CLI, "kubectl", "get", "namespaces", "--watch"], {
    cwd: interrupted.cwd,
  });
  onTestFinished(() => void watch.kill());
  await once(watch.stdout, "data");
  const children = [killed, interrupted].flatMap(({ child }) => descendantsOf(child.pid));
  expect(children.filter(({ command }) => command.includes("kube-apiserver"))).toHaveLength(2);
  const authority = readFileSync(join(deep, ".hooklab/pki/ca.crt"), "utf8");

  killed.child.kill("SIGKILL");
  expect(await interrupted.stop()).toBe(0);
  await expect.poll(() => stillRunning(children)).toEqual([]);
  await expect.poll(() => leftIn(env)).toEqual([]);
  expect((await killed.kubectl(["version"])).stderr).toContain("No lab is running");

  // The next start works, with the same CA. This one dies with its etcd.
  const again = await startDev(deep, [], env);
  expect(readFileSync(join(deep, ".hooklab/pki/ca.crt"), "utf8")).toBe(authority);
  const itsChildren = descendantsOf(again.child.pid);
  process.kill(itsChildren.find(({ command }) => command.includes("--data-dir")).pid, "SIGKILL");
  expect(await again.exited).toBe(2);
  expect(again.stderr()).toContain("etcd was killed by SIGKILL.");
  await expect.poll(() => stillRunning(itsChildren)).toEqual([]);
  await expect.poll(() => leftIn(env)).toEqual([]);
});

test("an apiserver that cannot start is quoted, and etcd does not stay", async () => {
  const apiserver = join(
    folderWith({ apiserver: "#!/bin/sh\necho 'Error: unknown flag: --nope' >&2; exit 1" }),
    "apiserver",
  );
  chmodSync(apiserver, 0o755);
  const env = { ...withOwnTemp(), TEST_ASSET_KUBE_APISERVER: apiserver };
  const { exitCode, stderr } = await hooklab(["dev", "--port", "0"], {
    cwd: copyOfExample("memory-limit"),
    env,
  });
  expect(exitCode).toBe(2);
  expect(stderr).toContain("kube-apiserver exited with status 1.\nError: unknown flag: --nope");
  expect(stderr).not.toMatch(/^\s+at /m);
  await expect.poll(() => leftIn(env)).toEqual([]);
});

test("a folder with no webhook is refused before anything is installed or written", async () => {
  const [cwd, cache] = [folderWith(), folderWith()];
  const { exitCode, stderr } = await hooklab(["dev"], { cwd, env: { XDG_CACHE_HOME: cache } });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining("hooklab init")]);
  expect([readdirSync(cwd), readdirSync(cache)]).toEqual([[], []]);
});

test("a port that was asked for and is taken is an error", async () => {
  const taken = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void taken.close());
  await once(taken, "listening");
  const { exitCode, stderr } = await hooklab(["dev", "--port", String(taken.address().port)], {
    cwd: copyOfExample("memory-limit"),
  });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining("it is in use")]);
});

test("code that never loaded holds back ready until it is mended; --fail-open allows on a crash", async () => {
  const folder = copyOfExample("memory-limit");
  const file = join(folder, "webhook.ts");
  const source = readFileSync(file, "utf8");
  save(file, `${source}\nconst = 1;`);
  const dev = spawnDev(folder, ["--fail-open"]);
  onTestFinished(() => dev.stop());
  await dev.waitFor("error");
  await dev.kubectl(["version"]);
  expect(dev.events.map(({ event }) => event)).not.toContain("ready");

  save(file, source.replace("const containers", 'throw new Error("boom"); const containers'));
  await dev.waitFor("ready");
  const crash = await dev.waitFor("error", ({ during }) => during === "call");
  expect(crash.stack).toMatch(/boom[\s\S]*webhook\.ts:\d+/);
  expect((await dev.run(["try", "examples/nolimit.yaml"])).exitCode).toBe(0);
});
