// The last step of the build. Node loads one CommonJS file in half the time of the many modules in it.
import { chmodSync } from "node:fs";
import { buildSync } from "esbuild";
import { CLI, packageFile } from "../../lab/system/package-files.js";
import { COMMAND_GROUPS, UNBUNDLED } from "../commands.js";

const commands: string[] = Object.values(COMMAND_GROUPS).flatMap((group) => Object.keys(group));

buildSync({
  entryPoints: ["hooklab", ...commands.filter((name) => !UNBUNDLED.includes(name))].map((name) =>
    packageFile("dist/scripts", `${name}.js`),
  ),
  outdir: packageFile("dist/commands"),
  outExtension: { ".js": ".cjs" },
  bundle: true,
  format: "cjs",
  platform: "node",
  packages: "external",
  // Bundled code passes it only to `createRequire`, which also takes a path.
  define: { "import.meta.url": "__filename" },
  logLevel: "warning",
});
chmodSync(CLI, 0o755);
