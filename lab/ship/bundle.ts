import { readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { type BuildFailure, type BuildOptions, type BuildResult, build, type Message } from "esbuild";
import { findTsconfig, findUpwards } from "../runner/entries.js";
import { AUTHORING_URL } from "../runner/worker/recorder.js";
import { LabError } from "../system/errors.js";
import { packageFile } from "../system/package-files.js";
import { BUNDLE_FILE, BUNDLE_FOLDER } from "./conventions.js";
import { DataFiles, LOCATION_BANNER, LOCATION_DEFINES } from "./data-files.js";
import type { ExportFiles } from "./export-folder.js";

export interface Bundle {
  files: ExportFiles;
  warnings: string[];
}

/** Packs the webhooks, their packages and the server into one module, with the data files that they read. */
export async function bundleHooks(entries: readonly string[], includes: readonly string[]): Promise<Bundle> {
  const [first = ""] = entries;
  const project = dirname(findUpwards(dirname(first), "package.json") ?? first);
  const data = new DataFiles(project, includes);
  const { outputFiles, warnings } = await buildLeavingOptional({
    stdin: { contents: mainModule(entries, project), resolveDir: project, sourcefile: "main.js" },
    absWorkingDir: project,
    // Never written. It lies here so that the source map's paths are relative to the project.
    outfile: join(project, BUNDLE_FILE),
    write: false,
    bundle: true,
    platform: "node",
    format: "esm",
    target: "node20.19",
    keepNames: true,
    sourcemap: "linked",
    sourcesContent: false,
    tsconfig: findTsconfig(entries),
    alias: { hooklab: fileURLToPath(AUTHORING_URL) },
    define: LOCATION_DEFINES,
    banner: { js: LOCATION_BANNER },
    plugins: [data.plugin],
    logLevel: "silent",
    logOverride: { "unsupported-dynamic-import": "warning", "unsupported-require-call": "warning" },
  }).catch((error: BuildFailure) => {
    if (!error.errors) throw error;
    throw new LabError(
      error.errors.map((message) => describeMessage(message, project)).join("\n"),
      "Everything that the webhook imports must be installed, and be JavaScript, TypeScript or JSON.",
    );
  });

  const files: ExportFiles = new Map();
  for (const { path, contents } of outputFiles ?? [])
    files.set(join(BUNDLE_FOLDER, relative(project, path)), contents);
  for (const [name, file] of data.found) files.set(join(BUNDLE_FOLDER, name), readFileSync(file));
  const ownWarnings = warnings.filter(({ location }) => !location?.file.includes("node_modules"));
  return {
    files,
    warnings: [...ownWarnings.map((message) => describeMessage(message, project)), ...data.warnings],
  };
}

/**
 * Packages load optional peers that are seldom installed, such as a database driver's native twin. As under
 * `dev`, such a one fails only if the code reaches it.
 */
function buildLeavingOptional(options: BuildOptions): Promise<BuildResult> {
  return build(options).catch((failure: BuildFailure) => {
    const external = (failure.errors ?? []).flatMap(({ location, text }) =>
      location?.file.includes("node_modules") ? (/^Could not resolve "([^.].*)"$/.exec(text)?.[1] ?? []) : [],
    );
    if (external.length === 0 || external.length < failure.errors.length) throw failure;
    return build({ ...options, external });
  });
}

function mainModule(entries: readonly string[], project: string): string {
  const quoted = JSON.stringify;
  return [
    `import { main } from ${quoted(packageFile("dist/scripts/support/exported-server.js"))};`,
    ...entries.map((entry, index) => `import * as webhook${index} from ${quoted(entry)};`),
    `await main({ ${entries.map((entry, index) => `${quoted(relative(project, entry))}: webhook${index}`)} });`,
  ].join("\n");
}

function describeMessage({ location, text }: Message, project: string): string {
  return location ? `${relative(".", join(project, location.file))}:${location.line}: ${text}` : text;
}
