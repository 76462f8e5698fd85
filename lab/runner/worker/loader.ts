// Module hooks, on Node's loader thread. tsx resolves and compiles; these hooks remember its answers.
import { readFileSync } from "node:fs";
import type { InitializeHook, LoadHook, ResolveFnOutput, ResolveHook } from "node:module";
import { fileURLToPath } from "node:url";
import type { CompiledModule, Graph, Staleness } from "../graph.js";
import { LOADER_FD } from "../protocol.js";
import { withImportMetaUrl } from "./import-meta.js";
import { AUTHORING_URL, fileOf, isUserFile, noteEntries, Recorder } from "./recorder.js";
import { REHEARSAL, RENEW } from "./specifiers.js";

export interface LoaderData {
  entries: string[];
  graph: Graph;
  tsconfig?: string;
}

const tsxHooks = "tsx/esm";
const tsx: { initialize: InitializeHook; resolve: ResolveHook; load: LoadHook } = await import(tsxHooks);

// Node keeps a module for good under its URL, so one that is linked again needs another.
const RENEWED = "#hooklab-renewed";
const relinked = new Set<string>();
const compiling = new Map<string, Promise<CompiledModule>>();
let recorder: Recorder;

export async function initialize({ entries, graph, tsconfig }: LoaderData): Promise<void> {
  noteEntries(entries);
  recorder = new Recorder(graph, LOADER_FD);
  await tsx.initialize({ tsconfig });
}

export const resolve: ResolveHook = async (specifier, context, next) => {
  if (specifier.startsWith(RENEW)) renew(JSON.parse(specifier.slice(RENEW.length)));
  if (specifier.startsWith(REHEARSAL)) return { url: specifier, format: "module", shortCircuit: true };
  if (specifier === "hooklab" || specifier.startsWith(RENEW)) {
    return { url: AUTHORING_URL, format: "module", shortCircuit: true };
  }

  const parent = idOf(context.parentURL ?? "");
  const imports = recorder.graph[parent]?.imports;
  const known = imports && Object.hasOwn(imports, specifier) ? imports[specifier] : undefined;
  const { url, format } = known
    ? { url: known.id, format: known.format }
    : await resolveAfresh(specifier, { ...context, parentURL: context.parentURL && parent }, next);
  return { url: relinked.has(url) ? url + RENEWED : url, format, shortCircuit: true };
};

const resolveAfresh = async (
  ...[specifier, context, next]: Parameters<ResolveHook>
): Promise<ResolveFnOutput> => {
  const id = context.parentURL ?? "";
  const importer = recorder.graph[id];
  if (!importer) {
    const entry = recorder.graph[specifier]?.compiled;
    return entry ? { url: specifier, format: entry.format } : tsx.resolve(specifier, context, next);
  }
  const tried: string[] = [];
  try {
    const resolved = await tsx.resolve(specifier, context, (candidate, nextContext) => {
      if (/^(\.|\/|file:)/.test(candidate)) tried.push(fileURLToPath(new URL(candidate, id)));
      return next(candidate, nextContext);
    });
    recorder.record({
      type: "resolved",
      id,
      specifier,
      to: { id: resolved.url, format: resolved.format ?? undefined },
    });
    return resolved;
  } catch (error) {
    recorder.record({ type: "unresolved", file: importer.file, specifier, tried });
    throw Object.assign(error as Error, { importer: importer.file, specifier });
  }
};

export const load: LoadHook = async (url, context, next) => {
  if (url.startsWith(REHEARSAL)) {
    return { ...(await tsx.load(url, context, () => rehearsalModule(url))), shortCircuit: true };
  }
  const id = idOf(url);

  if (!isUserFile(fileOf(id)) || context.format === "wasm") return tsx.load(url, context, next);

  const compiled = recorder.graph[id]?.compiled ?? (await (compiling.get(id) ?? compile(id, context, next)));
  const isRenewed = url !== id && compiled.format === "module";
  const source = isRenewed ? withImportMetaUrl(compiled.source ?? "", id) : compiled.source;
  // `responseURL` is the module's name in stacks and debuggers.
  return { format: compiled.format, source, responseURL: compiled.responseURL ?? id, shortCircuit: true };
};

async function compile(...[id, context, next]: Parameters<LoadHook>): Promise<CompiledModule> {
  const file = fileOf(id);
  recorder.reading(id, file);
  const { format, source, responseURL } = (await tsx.load(id, context, next)) as CompiledModule;
  const compiled = { format, source: source?.toString(), responseURL };
  recorder.record({ type: "compiled", id, compiled });
  // Node hands such a file on to `require`, which knows it by its path.
  if (format === "commonjs") recorder.record({ type: "resolved", id, specifier: "", to: { id: file } });
  return compiled;
}

/** Has esbuild work on a saved file while Node is still finding its way to it. */
function compileAhead(id: string): void {
  const context = { format: "module" as const, conditions: [], importAttributes: {}, importAssertions: {} };
  const compiled = compile(id, context, () => ({
    format: "module",
    source: readFileSync(new URL(id), "utf8"),
  }));
  // An error counts only if the file is still imported, and then `load` meets it.
  compiled.catch(() => {});
  compiling.set(id, compiled);
}

function renew(stale: Staleness): void {
  const isEsModule = (id: string): boolean =>
    /\.m?ts$/.test(id) && recorder.graph[id]?.compiled?.format === "module";
  const saved = stale.changed.filter(isEsModule);
  recorder.forget(stale.changed);
  for (const id of saved) compileAhead(id);
  for (const id of stale.relinked) relinked.add(id);
}

function idOf(url: string): string {
  return url.endsWith(RENEWED) ? url.slice(0, -RENEWED.length) : url;
}

/** TypeScript that tsx cannot have cached, so that compiling it starts esbuild. */
function rehearsalModule(url: string): ReturnType<LoadHook> {
  const source = `import { allow } from "hooklab";
    export default (pod: { name?: string }) => pod.name === ${JSON.stringify(url)} && allow();`;
  return { format: "module", source };
}
