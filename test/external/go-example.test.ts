import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { moduleBackend } from "../../lab/runner/module-backend.js";
import { packageFile } from "../../lab/system/package-files.js";
import { startBackend } from "../runner/support.js";
import { save } from "../support/cli.js";
import { copyOfExample, startDev } from "../support/dev.js";
import { lacks } from "../support/needs.js";

describe.skipIf(lacks("go", "Install Go 1.22 or newer."))("build/go-memory-limit", () => {
  let dev: Awaited<ReturnType<typeof startDev>>;
  beforeAll(async () => {
    const args = ["--exec", "go run .", "--config", "manifests.yaml"];
    dev = await startDev(copyOfExample("go-memory-limit"), args, { CGO_ENABLED: "0" });
  });
  afterAll(() => dev.stop());

  const create = (namespace: string, spec: object) =>
    dev.kubectl(
      ["create", "--dry-run=server", "-f", "-"],
      JSON.stringify({ apiVersion: "v1", kind: "Pod", metadata: { name: "web", namespace }, spec }),
    );
  const container = (name: string, limits?: object) => ({ name, image: "nginx", resources: { limits } });
  const bare = { containers: [container("app")] };

  test("decides as build/memory-limit does", async () => {
    const twin = await startBackend(moduleBackend([packageFile("build/memory-limit")]), { watch: false });
    const specs = [
      bare,
      { containers: [container("app", { memory: "64Mi" })] },
      { containers: [container("app", { memory: "0" })] },
      { containers: [container("app", { memory: "1Gi" }), container("cpu-only", { cpu: "1" })] },
      {
        initContainers: [container("init")],
        containers: [container("a"), container("b", { memory: "1Gi" })],
      },
    ];
    const decisions = [];
    for (const spec of specs) {
      const { exitCode, stderr } = await create("tenant", spec);
      decisions.push(
        exitCode === 0
          ? "allowed"
          : /^Error from server \(Forbidden\).* denied the request: (.*)/.exec(stderr)?.[1],
      );
    }
    expect(decisions).toEqual(await Promise.all(specs.map((spec) => twin.decide("web", { spec }))));
    expect(decisions.filter((decision) => decision === "allowed")).toHaveLength(2);
    expect((await create("default", bare)).exitCode).toBe(0);
  });

  test("a compile error reaches kubectl, and the next save lands", async () => {
    const file = join(dev.cwd, "main.go");
    const source = readFileSync(file, "utf8");
    const error = await dev.after(() => save(file, source.replace("return found", "return lost")), "error");
    expect(error).toMatchObject({
      during: "load",
      file,
      line: source.split("\n").indexOf("\treturn found") + 1,
    });
    expect((await create("tenant", bare)).stderr).toContain("undefined: lost");

    const reload = await dev.after(() => save(file, source.replace("has no", "lacks a")), "reload");
    expect(reload.examples).toContainEqual(
      expect.objectContaining({
        name: "nolimit",
        changed: true,
        message: expect.stringContaining("lacks a memory"),
      }),
    );
  });
});
