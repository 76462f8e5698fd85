// Without `"type": "module"`, tsx loads a project through `require`, which module hooks never see.
import { randomUUID } from "node:crypto";
import Module, { createRequire } from "node:module";
import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import * as authoring from "../../authoring/index.js";
import { statFile } from "../stamp.js";
import { AUTHORING_URL, isUserFile, type Recorder } from "./recorder.js";

interface CommonJsModule extends Module {
  _compile(source: string, file: string, ...rest: unknown[]): unknown;
}

const loader = Module as unknown as {
  _resolveFilename(specifier: string, parent?: Module, ...rest: unknown[]): string;
  _extensions: Record<string, (module: CommonJsModule, file: string) => void>;
};
const require: NodeJS.Require = createRequire(import.meta.url);
const AUTHORING_FILE: string = fileURLToPath(AUTHORING_URL);

let compileTypeScript: (typeof loader._extensions)[string] | undefined;

/** Installs tsx's `require` hooks, and remembers their answers as the module hooks do. */
export function registerCommonJs(recorder: Recorder): void {
  const tried: string[] = [];
  const resolveInNode = loader._resolveFilename;
  loader._resolveFilename = (specifier, parent, ...rest) => {
    if (/^[./]/.test(specifier) && parent?.filename && recorder.graph[parent.filename]) {
      tried.push(resolve(dirname(parent.filename), specifier));
    }
    return resolveInNode.call(Module, specifier, parent, ...rest);
  };
  (require("tsx/cjs/api") as typeof import("tsx/cjs/api")).register();
  compileTypeScript = loader._extensions[".ts"];
  rememberResolutions(recorder, tried);
  for (const extension of [".js", ".mjs", ".ts", ".tsx", ".jsx"]) rememberCode(recorder, extension);
  rememberJson(recorder);
  require.cache[AUTHORING_FILE] = Object.assign(new Module(AUTHORING_FILE), {
    filename: AUTHORING_FILE,
    loaded: true,
    exports: authoring,
  });
}

/** Puts `register` off until something is required, which in a project of ES modules may be never. */
export function onFirstRequire(register: () => void): void {
  const resolveInNode = loader._resolveFilename;
  loader._resolveFilename = (...request) => {
    loader._resolveFilename = resolveInNode;
    register();
    return loader._resolveFilename(...request);
  };
}

/** Takes a file through tsx without running it, which starts the thread that esbuild needs for `require`. */
export function rehearseCommonJs(file: string): void {
  try {
    // Without a new query, tsx would answer from its cache.
    const uncached = `${file}?rehearsal=${randomUUID()}`;
    compileTypeScript?.(Object.assign(new Module(file), { _compile: () => {} }), uncached);
  } catch {
    // The file is broken at the moment. Loading it will say so.
  }
}

function rememberResolutions(recorder: Recorder, tried: string[]): void {
  const resolveInTsx = loader._resolveFilename;
  loader._resolveFilename = (specifier, parent, ...rest) => {
    if (specifier === "hooklab") return AUTHORING_FILE;
    const id = parent?.filename ?? "";
    // A file that was imported, not required, may still make a `require` of its own.
    if (!recorder.graph[id] && isUserFile(id) && statFile(id)) recorder.reading(id, id);
    const imports = recorder.graph[id]?.imports;
    if (!imports) return resolveInTsx(specifier, parent, ...rest);
    if (Object.hasOwn(imports, specifier) && imports[specifier]) return imports[specifier].id;
    tried.length = 0;
    try {
      const target = resolveInTsx(specifier, parent, ...rest);
      recorder.record({ type: "resolved", id, specifier, to: { id: target } });
      return target;
    } catch (error) {
      recorder.record({ type: "unresolved", file: id, specifier, tried });
      throw Object.assign(error as Error, { importer: id, specifier });
    }
  };
  // Node resolves a specifier once for each folder, which would hide the later importers from the graph.
  const requireInNode = Module.prototype.require;
  Module.prototype.require = function (this: Module, specifier: string): unknown {
    if (isUserFile(this.filename ?? "")) loader._resolveFilename(specifier, this);
    return requireInNode.call(this, specifier);
  };
}

function rememberCode(recorder: Recorder, extension: string): void {
  const compileInTsx = loader._extensions[extension];
  loader._extensions[extension] = (module, file) => {
    if (!isUserFile(file) || file.includes("?")) return compileInTsx?.(module, file);
    const known = recorder.graph[file]?.compiled?.source;
    if (known !== undefined) return void module._compile(known, file);
    recorder.reading(file, file);
    const run = module._compile;
    module._compile = (source, ...rest) => {
      recorder.record({ type: "compiled", id: file, compiled: { format: "commonjs", source } });
      return run.call(module, source, ...rest);
    };
    compileInTsx?.(module, file);
  };
}

function rememberJson(recorder: Recorder): void {
  const parseInNode = loader._extensions[".json"];
  loader._extensions[".json"] = (module, file) => {
    if (!isUserFile(file)) return parseInNode?.(module, file);
    const known = recorder.graph[file]?.compiled?.source;
    if (known !== undefined) {
      module.exports = JSON.parse(known);
      return;
    }
    recorder.reading(file, file);
    parseInNode?.(module, file);
    const source = JSON.stringify(module.exports);
    recorder.record({ type: "compiled", id: file, compiled: { format: "json", source } });
  };
}
