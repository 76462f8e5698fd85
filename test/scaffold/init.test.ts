import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { extract } from "tar";
import { expect, test } from "vitest";
import { TEMPLATES } from "../../lab/scaffold/project.js";
import { packageFile } from "../../lab/system/package-files.js";
import { CLI, folderWith, hooklab, save } from "../support/cli.js";

const read = (...path: string[]) => readFileSync(join(...path), "utf8");

test("every template type-checks and passes its own tests, with the copy of hooklab that init packs", async () => {
  const root = folderWith();
  await Promise.all(
    TEMPLATES.map((template) => hooklab(["init", template, "--template", template], { cwd: root })),
  );

  // What `npm install` would do, without the network: unpack the copy, and lend it this checkout's packages.
  const { dependencies, type } = JSON.parse(read(root, "validating/package.json"));
  expect({ type, dependencies }).toEqual({
    type: "module",
    dependencies: { hooklab: expect.stringMatching(/^file:vendor\//) },
  });
  const modules = join(root, "node_modules");
  mkdirSync(join(modules, "hooklab"), { recursive: true });
  await extract({
    file: join(root, "validating", dependencies.hooklab.slice("file:".length)),
    cwd: join(modules, "hooklab"),
    strip: 1,
  });
  for (const name of readdirSync(packageFile("node_modules")).filter((entry) => !entry.startsWith(".vite"))) {
    symlinkSync(packageFile("node_modules", name), join(modules, name));
  }

  const run = execa({ cwd: root, preferLocal: true, reject: false, all: true, env: { NO_COLOR: "1" } });
  // The templates have the same settings, so one run checks them all.
  expect(new Set(TEMPLATES.map((template) => read(root, template, "tsconfig.json"))).size).toBe(1);
  save(join(root, "tsconfig.json"), read(root, "validating/tsconfig.json"));
  expect(await run("tsc")).toMatchObject({ all: "", exitCode: 0 });
  const { all, exitCode } = await run("vitest", ["run", "--maxWorkers", "2"]);
  expect(all).toContain("Test Files  5 passed (5)");
  expect(exitCode).toBe(0);
});

test("a clash writes nothing", async () => {
  const cwd = folderWith({ "examples/latest.yaml": "mine" });
  const { exitCode, stderr } = await hooklab(["init"], { cwd });
  expect({ exitCode, stderr }).toEqual({
    exitCode: 2,
    stderr: expect.stringContaining("already has examples/latest.yaml"),
  });
  expect(readdirSync(cwd, { recursive: true })).toEqual(["examples", "examples/latest.yaml"]);
});

test("an existing package.json is kept, and the advice installs the packed copy", async () => {
  const manifest = '\uFEFF{ "devDependencies": { "vitest": "4" } }';
  const cwd = folderWith({ "package.json": manifest, "tsconfig.json": "{}" });
  const { stdout } = await hooklab(["init"], { cwd });
  expect([read(cwd, "package.json"), read(cwd, "tsconfig.json")]).toEqual([manifest, "{}"]);
  expect(stdout).toMatch(/npm install --save-dev \.\/vendor\/hooklab-[\d.]+\.tgz .*typescript@/);
  expect(stdout).not.toContain("vitest@");
});

test("a project that has hooklab already gets no second copy", async () => {
  const cwd = folderWith({ "package.json": '{ "dependencies": { "hooklab": "file:../hooklab.tgz" } }' });
  const { written } = JSON.parse((await hooklab(["init", "--json"], { cwd })).stdout);
  expect(written).toContain("webhook.ts");
  expect(written.join()).not.toContain("vendor");
});

test("inside a project that installed hooklab, the advice runs that copy", async () => {
  const cwd = folderWith({
    "node_modules/.bin/hooklab": "",
    "package.json": '{"dependencies":{"hooklab":"1"}}',
  });
  expect((await hooklab(["init"], { cwd })).stdout).toContain("\n  npx hooklab dev\n");
});

test("a write that fails leaves no file in the way of the next attempt", async () => {
  const cwd = folderWith();
  // The packed copy comes last, and is far larger than this limit.
  const limited = ["-c", 'ulimit -f 64; exec "$@"', "sh", process.execPath, CLI, "init"];
  const result = await execa("sh", limited, { cwd, reject: false });
  expect(result).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("EFBIG") });
  expect(readdirSync(cwd, { recursive: true }).sort()).toEqual(["examples", "vendor"]);
});

test.each([
  [["--template", "validate"], "Allowed choices are validating, mutating"],
  [["file/below"], "Cannot write a project in"],
])("init %j is explained", async (args, message) => {
  const result = await hooklab(["init", ...args], { cwd: folderWith({ file: "" }) });
  expect(result).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
});
