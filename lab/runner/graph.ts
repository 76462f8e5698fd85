import type { ModuleFormat } from "node:module";
import { stampOf, statFile } from "./stamp.js";

/** Where an import leads: a URL for an ES module, a path or a built-in name for CommonJS. */
export interface Resolution {
  id: string;
  format?: ModuleFormat;
}

/** One of the user's files as tsx compiled it. */
export interface CompiledModule {
  format: ModuleFormat;
  source?: string;
  responseURL?: string;
}

export interface GraphNode {
  file: string;
  /** Taken before the file was read. */
  stamp: string;
  /** Absent when it did not compile. */
  compiled?: CompiledModule;
  /** By specifier. */
  imports: Record<string, Resolution>;
}

/**
 * The user's modules by id. It is enough to run a version again without its files, so a spare process
 * can get ahead of the next save, and the last good code can be restarted while the files are broken.
 */
export type Graph = Record<string, GraphNode>;

/** What the loaders report as they work. */
export type GraphChange =
  | { type: "read"; id: string; file: string; stamp: string }
  | { type: "compiled"; id: string; compiled: CompiledModule }
  | { type: "resolved"; id: string; specifier: string; to: Resolution }
  | { type: "unresolved"; file: string; specifier: string; tried: string[] };

export function applyChange(graph: Graph, change: GraphChange): void {
  if (change.type === "unresolved") return;
  const node = graph[change.id];
  if (change.type === "read") graph[change.id] = { file: change.file, stamp: change.stamp, imports: {} };
  else if (node && change.type === "compiled") graph[change.id] = { ...node, compiled: change.compiled };
  else if (node && change.type === "resolved") {
    graph[change.id] = { ...node, imports: { ...node.imports, [change.specifier]: change.to } };
  }
}

/** The ids of all that the user's modules import: each other, packages and Node's own modules. */
export function importsOf(graph: Graph): Set<string> {
  return new Set(Object.values(graph).flatMap(({ imports }) => Object.values(imports).map(({ id }) => id)));
}

export function importsPackages(graph: Graph): boolean {
  return [...importsOf(graph)].some((id) => !graph[id] && id.includes("/node_modules/"));
}

/** What a save makes out of date. */
export interface Staleness {
  /** To be read and compiled again. */
  changed: string[];
  /** To be linked again: the changed modules and all that import them. */
  relinked: string[];
}

/** Compares the graph with the disk. `saved` files count as changed whatever their times say. */
export function findStale(graph: Graph, saved: ReadonlySet<string>): Staleness {
  const importers = new Map<string, string[]>();
  for (const [id, { imports }] of Object.entries(graph)) {
    for (const { id: target } of Object.values(imports)) {
      if (!importers.get(target)?.push(id)) importers.set(target, [id]);
    }
  }
  const changed = new Set<string>();
  for (const [id, { file, stamp, compiled }] of Object.entries(graph)) {
    const stats = statFile(file);
    if (saved.has(file) || !compiled || stampOf(stats) !== stamp) changed.add(id);
    // The same specifier may now lead elsewhere, as from rules.ts to rules/index.ts.
    if (!stats) for (const importer of importers.get(id) ?? []) changed.add(importer);
  }
  const relinked = new Set(changed);
  for (const id of relinked) for (const importer of importers.get(id) ?? []) relinked.add(importer);
  return { changed: [...changed], relinked: [...relinked] };
}

/** The part of the graph that the entry files still import. One file may be there under several ids. */
export function reachableFrom(graph: Graph, entries: readonly string[]): Graph {
  const nodesOf = new Map<string, [string, GraphNode][]>();
  for (const [id, node] of Object.entries(graph))
    nodesOf.set(node.file, [...(nodesOf.get(node.file) ?? []), [id, node]]);
  const files = new Set(entries);
  const reachable: Graph = {};
  for (const file of files) {
    for (const [id, node] of nodesOf.get(file) ?? []) {
      reachable[id] = node;
      for (const target of Object.values(node.imports)) files.add(graph[target.id]?.file ?? file);
    }
  }
  return reachable;
}
