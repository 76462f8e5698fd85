import { execa } from "execa";
import { expect, test } from "vitest";
import { packageFile } from "../../lab/system/package-files.js";

const inPackage = execa({ cwd: packageFile(), preferLocal: true, reject: false, all: true });

test("the published types accept right hooks and refuse wrong ones", async () => {
  const options =
    "--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext --target es2023 --types node";
  const { all, exitCode } = await inPackage("tsc", [...options.split(" "), "test/authoring/typed-hooks.ts"]);
  expect({ all, exitCode }).toEqual({ all: "", exitCode: 0 });
});

test("importing hooklab loads no package and nothing else of the lab", async () => {
  const options = ["--bundle", "--format=esm", "--platform=node", "--packages=external", "--log-level=error"];
  const { stdout } = await inPackage("esbuild", ["dist/lab/authoring/index.js", ...options]);
  expect(stdout).not.toMatch(/^import /m);
  expect(stdout.match(/^\/\/ dist\/.*/gm)).toEqual([
    "// dist/lab/authoring/define.js",
    "// dist/lab/authoring/verdicts.js",
  ]);
});
