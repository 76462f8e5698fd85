import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Endpoint } from "../../lab/external/endpoint.js";
import { findFreePort } from "../../lab/system/free-port.js";
import { spawnOwned } from "../../lab/system/owned-process.js";
import { folderWith } from "../support/cli.js";
import { startDev } from "../support/dev.js";
import { MANIFESTS, server } from "./support.js";

const FILES = {
  "server.cjs": server("unwelcome", { plain: true }),
  "manifests.yaml": MANIFESTS,
  "examples/web.yaml":
    "{ apiVersion: v1, kind: Pod, metadata: { name: web }, spec: { containers: [{ name: a, image: a }] } }",
  "drill.yaml": "{ fault: http-500, failurePolicy: Ignore, duration: 100ms, expect: { wronglyAdmitted: 0 } }",
};

async function startServer(folder: string) {
  const port = await findFreePort();
  const owned = spawnOwned(process.execPath, [join(folder, "server.cjs")], { env: { PORT: String(port) } });
  onTestFinished(() => owned.stop());
  const url = `http://127.0.0.1:${port}`;
  await expect.poll(() => new Endpoint(new URL(url)).probe()).toBe("open");
  return url;
}

test.each([
  ["--exec", async () => ["node server.cjs", "--plain"]],
  ["--upstream", async (folder: string) => [await startServer(folder)]],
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
