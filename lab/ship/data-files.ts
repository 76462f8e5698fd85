// Bundling moves all code into one file, which would change what `import.meta.url` and `__dirname` mean.
// So each of the user's modules is told that it lies in a copy of the project, beside the bundle.
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, extname, join, relative, resolve, sep } from "node:path";
import type { Loader, OnLoadResult, Plugin } from "esbuild";
import { listFiles } from "../manifests/read.js";
import { isUserFile } from "../runner/worker/recorder.js";
import { LabError } from "../system/errors.js";

const COPY_FOLDER = "files";
const USES_LOCATION = /\bimport\.meta\.(url|dirname|filename)\b|\b__(dirname|filename)\b/;
// `new URL("x", import.meta.url)`, `join(import.meta.dirname, "x")` and `join(__dirname, "x")`.
const NAMED_FILE =
  /["']([^"'\n]+)["'],\s*import\.meta\.url|(?:import\.meta\.dirname|__dirname),\s*["']([^"'\n]+)["']\s*\)/g;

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
}
const __here = { url: import.meta.url, dirname: import.meta.dirname, filename: import.meta.filename };`;

/** The files that the code reads at run time. */
export class DataFiles {
  /** Each file's path, under its name in the bundle's folder. */
  readonly found = new Map<string, string>();
  readonly warnings: string[] = [];
  readonly plugin: Plugin = {
    name: "data-files",
    setup: (build) => build.onLoad({ filter: /\.[cm]?[jt]sx?$/ }, ({ path }) => this.#relocate(path)),
  };

  constructor(
    private readonly project: string,
    private readonly includes: readonly string[],
  ) {
    for (const file of listFiles(includes, /./)) this.#add(join(realpathSync(dirname(file)), basename(file)));
  }

  #relocate(file: string): OnLoadResult | undefined {
    const source = isUserFile(file) ? readFileSync(file, "utf8") : "";
    if (!USES_LOCATION.test(source)) return undefined;
    const named = [...source.matchAll(NAMED_FILE)]
      .map(([, inUrl, inPath]) => resolve(dirname(file), inUrl ?? inPath ?? ""))
      .filter((path) => existsSync(path) && statSync(path).isFile());
    for (const path of named) this.#add(path);
    if (named.length === 0 && this.includes.length === 0) {
      this.warnings.push(
        `${relative(".", file)} uses its own location. If it reads files from there, add them with --include.`,
      );
    }
    // On the first line, so that line numbers in stacks stay right.
    const location = `var __here = __locate(${JSON.stringify(this.#nameOf(file))});`;
    return {
      contents: location + source.replace(/^#!/, "//"),
      loader: extname(file).replace(/^\.[cm]?/, "") as Loader,
    };
  }

  #add(file: string): void {
    if (relative(this.project, file).startsWith(`..${sep}`)) {
      throw new LabError(`${file} is outside the project, ${this.project}.`, "Move it into the project.");
    }
    this.found.set(this.#nameOf(file), file);
  }

  #nameOf(file: string): string {
    return join(COPY_FOLDER, relative(this.project, file));
  }
}
