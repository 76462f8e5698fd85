// A spare runs the packages that the last good code imported, so that a save does not wait for them.
import { createRequire } from "node:module";
import { type Graph, importsOf } from "../graph.js";
import { fileOf, isUserFile } from "./recorder.js";

const require: NodeJS.Require = createRequire(import.meta.url);

/**
 * For use before tsx is registered, which doubles the time that a large package takes. Returns false
 * if a package needs tsx. Node remembers that failure, so this process is then of no use.
 */
export async function preloadNatively(graph: Graph): Promise<boolean> {
  try {
    for (const id of packagesOf(graph)) if (/^file:.*\.[cm]?js$/.test(id)) await import(id);
    return true;
  } catch {
    return false;
  }
}

export async function preloadThroughTsx(graph: Graph): Promise<void> {
  // Stacks leave out frames in packages, and their source maps take time and memory to read.
  process.setSourceMapsEnabled(false);
  for (const id of packagesOf(graph)) {
    try {
      await (/^(file|node):/.test(id) ? import(id) : require(id));
    } catch {
      // The load meets the same error, if the new code still imports this package.
    }
  }
  process.setSourceMapsEnabled(true);
}

function packagesOf(graph: Graph): string[] {
  return [...importsOf(graph)].filter((id) => !isUserFile(fileOf(id)));
}
