// Bundling moves all code into one file, which would change what `import.meta.url` and `__dirname` mean.
// So each module that uses them is told that it lies in a copy of the project, beside the bundle.
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, extname, join, relative, sep } from "node:path";
import type { Loader, OnLoadResult, Plugin } from "esbuild";
import { listFiles } from "../manifests/read.js";
import { isUserFile } from "../runner/worker/recorder.js";
import { LabError } from "../system/errors.js";
import { pathsNamedIn, usesLocation, withPlainRequire } from "./source-paths.js";

const COPY_FOLDER = "files";
const CODE_FILE = /\.[cm]?[jt]sx?$/;

export const LOCATION_DEFINES: Record<string, string> = {
  "import.meta.url": "__here.url",
  "import.meta.dirname": "__here.dirname",
  "import.meta.filename": "__here.filename",
  __dirname: "__here.dirname",
  __filename: "__here.filename",
};

/** Also gives CommonJS packages the `require` that they need for Node's own modules. */
export const LOCATION_BANNER = `const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);
function __locate(name) {
  const filename = require("node:path").join(import.meta.dirname, name);
  return { filename, dirname: require("node:path").dirname(filename), url: require("node:url").pathToFileURL(filename).href };
}`;

/** The files that the code reads at run time. */
export class DataFiles {
  /** Each file's path, under its name in the bundle's folder. */
  readonly found = new Map<string, string>();
  readonly warnings = new Set<string>();
  readonly plugin: Plugin = {
    name: "data-files",
    setup: (build) => build.onLoad({ filter: CODE_FILE }, ({ path }) => this.#relocate(path)),
  };

  constructor(
    private readonly project: string,
    private readonly includes: readonly string[],
  ) {
    for (const file of listFiles(includes, /./)) this.#add(join(realpathSync(dirname(file)), basename(file)));
  }

  #relocate(module: string): OnLoadResult | undefined {
    const original = readFileSync(module, "utf8");
    if (!usesLocation(original)) return undefined;
    const source = withPlainRequire(original);
    const isUsers = isUserFile(module);
    const named = pathsNamedIn(source).flatMap((path) =>
      filesAt(join(dirname(module), path), module, isUsers),
    );
    for (const file of named) {
      if (!looksSecret(file)) this.#add(file, module);
      else if (!this.found.has(this.#nameOf(file)))
        this.warnings.add(
          `${relative(".", file)} may be secret, so it was left out. Mount it from a Secret, or add it with --include.`,
        );
    }
    if (isUsers && usesLocation(source) && named.length === 0 && this.includes.length === 0) {
      this.warnings.add(
        `${relative(".", module)} uses its own location. If it reads files from there, add them with --include.`,
      );
    }
    // On the first line, so that line numbers in stacks stay right.
    const location = `var __here = __locate(${JSON.stringify(this.#nameOf(module))});`;
    return {
      contents: location + source.replace(/^#!/, "//"),
      loader: extname(module).replace(/^\.[cm]?/, "") as Loader,
    };
  }

  /** `reader` must find the copy by the same relative path as the file. */
  #add(file: string, reader: string = join(this.project, "any")): void {
    const name = this.#nameOf(file);
    if (name !== join(dirname(this.#nameOf(reader)), relative(dirname(reader), file)))
      throw new LabError(`${file} is outside the project, ${this.project}.`, "Move it into the project.");
    this.found.set(name, file);
  }

  /** In a workspace, packages lie above the project. */
  #nameOf(file: string): string {
    const steps = relative(this.project, file).split(sep);
    return join(COPY_FOLDER, ...steps.map((step) => (step === ".." ? "_above" : step)));
  }
}

function filesAt(path: string, reader: string, isUsers: boolean): string[] {
  if (!existsSync(path)) return [];
  // What code a package names is a worker or a tool, which would not run without the package around it.
  if (statSync(path).isFile()) return isUsers || !CODE_FILE.test(path) ? [path] : [];
  // A folder that holds the reader is a base for other paths.
  return isUsers && !reader.startsWith(join(path, sep)) ? listFiles([path], /./) : [];
}

/** An export gets committed, and its image pushed. */
function looksSecret(file: string): boolean {
  return (
    /^\.|\.(env|key|p12|pfx)$/.test(basename(file)) ||
    /PRIVATE KEY-----|client-key-data/.test(readFileSync(file, "utf8"))
  );
}
