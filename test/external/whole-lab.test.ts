import { readdirSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { Endpoint } from "../../lab/external/endpoint.js";
import { findFreePort } from "../../lab/system/free-port.js";
import { spawnOwned } from "../../lab/system/owned-process.js";
import { CLI, folderWith, hooklab, save } from "../support/cli.js";
import { startDev } from "../support/dev.js";
import { MANIFESTS, server } from "./support.js";

const FILES = {
  "server.cjs": server("unwelcome", { plain: true }),
  "manifests.yaml": MANIFESTS,
  "examples/web.yaml":
    "{ apiVersion: v1, kind: Pod, metadata: { name: web }, spec: { containers: [{ name: a, image: a }] } }",
  "drill.yaml": "{ fault: http-500, failurePolicy: Ignore, duration: 100ms, expect: { wronglyAdmitted: 0 } }",
};

async function startServer(folder: string, fixedPort?: number) {
  const port = fixedPort ?? (await findFreePort());
  const owned = spawnOwned(process.execPath, [join(folder, "server.cjs")], { env: { PORT: String(port) } });
  onTestFinished(() => owned.stop());
  const url = `http://127.0.0.1:${port}`;
  await expect.poll(() => new Endpoint(new URL(url)).probe()).toBe("open");
  return { url, port, stop: () => owned.stop() };
}

test.each([
  ["--exec", async () => ["node server.cjs", "--plain"]],
  ["--upstream", async (folder: string) => [(await startServer(folder)).url]],
])("faults, doctor, drills, why and replay work on %s", async (flag, valuesFor) => {
  const folder = folderWith(FILES);
  const backend = [flag, ...(await valuesFor(folder)), "--config", "manifests.yaml"];
  const dev = await startDev(folder, [...backend, "--no-dashboard"]);
  onTestFinished(async () => void (await dev.stop()));
  const create = async () => (await dev.kubectl(["create", "-f", "examples/web.yaml"])).stderr;

  expect(await create()).toContain('"test.academy.local" denied the request: unwelcome');
  expect(await dev.run(["replay", ...backend])).toMatchObject({ exitCode: 0 });
  expect((await dev.run(["why", "examples/web.yaml"])).stdout).toMatch(
    /test\.academy\.local[\s\S]*unwelcome/,
  );

  await dev.run(["fault", "wrong-uid"]);
  expect(await create()).toContain("expected response.uid");
  const { findings } = JSON.parse((await dev.run(["doctor", "--json"])).stdout);
  expect(findings).toContainEqual(
    expect.objectContaining({ webhook: "test.academy.local", cause: "wrong-uid" }),
  );
  await dev.run(["fault", "clear"]);

  const drill = await dev.run(["drill", "run", "drill.yaml", "--json"]);
  expect(drill).toMatchObject({ exitCode: 1, stdout: expect.stringMatching(/"wronglyAdmitted": ?[1-9]/) });
  expect(await create()).toContain("denied the request: unwelcome");
});

test("cycle times the user's own save of an upstream, and takes no outage for a decision", async () => {
  const cwd = folderWith({ ...FILES, "manifests.yaml": `${MANIFESTS}    failurePolicy: Ignore\n` });
  const first = await startServer(cwd);
  const before = readdirSync(cwd);
  const args = [
    "cycle",
    "--upstream",
    first.url,
    "--config",
    "manifests.yaml",
    "--watch",
    "*.cjs",
    "-n",
    "1",
    "--json",
  ];
  const cycle = execa(process.execPath, [CLI, ...args], { cwd, reject: false });
  onTestFinished(() => void cycle.kill("SIGINT"));
  let said = "";
  cycle.stderr.on("data", (chunk) => {
    said += chunk;
  });
  await expect.poll(() => said, { timeout: 100_000 }).toContain("Change what the server says about web.yaml");

  const beforeSave = performance.now();
  save(join(cwd, "server.cjs"), server("still unwelcome", { plain: true }));
  const afterSave = performance.now();
  await first.stop();
  // The change can show only after this, however often the lab has met the closed port.
  await expect.poll(() => new Endpoint(new URL(first.url)).probe()).toBe("closed");
  await hooklab(["--version"]);
  const outage = performance.now() - afterSave;
  await startServer(cwd, first.port);
  const { stdout, exitCode } = await cycle;
  expect(exitCode).toBe(0);
  const { samples } = JSON.parse(stdout);
  expect(samples).toMatchObject([{ files: ["server.cjs"], example: "examples/web.yaml" }]);
  expect(samples[0].total).toBeGreaterThan(outage);
  expect(samples[0].total).toBeLessThan(performance.now() - beforeSave);
  expect(readdirSync(cwd)).toEqual(before);
});

test("register reads a program's configuration without starting it", async () => {
  const cwd = folderWith({ "manifests.yaml": MANIFESTS });
  const args = ["register", "--print", "--config", "manifests.yaml"];
  const plain = await hooklab(args, { cwd });
  expect(plain).toMatchObject({
    stderr: "",
    stdout: expect.stringContaining("url: https://127.0.0.1:8443/check"),
  });
  expect(await hooklab([...args, "--exec", "touch started"], { cwd })).toMatchObject({
    stdout: plain.stdout,
    stderr: "warning: register has no use for --exec, and ignores it.",
  });
  expect(readdirSync(cwd)).not.toContain("started");
});

test.each([
  ["register", /--(exec|upstream|watch|cert-dir|plain|inspect)/],
  ["replay", /--watch/],
  ["cycle", /--inspect/],
])("%s --help does not offer %s", async (command, idle) => {
  const { stdout } = await hooklab([command, "--help"]);
  expect(stdout).toContain("--config");
  expect(stdout).not.toMatch(idle);
});
