import { writeFileSync } from "node:fs";
import { sep } from "node:path";
import { fileURLToPath } from "node:url";
import { applyChange, type Graph, type GraphChange } from "../graph.js";
import { stampOf, statFile } from "../stamp.js";

const OWN_FOLDER: string = fileURLToPath(new URL("../../..", import.meta.url));

/** What `import "hooklab"` means in a webhook: this running copy, installed beside it or not. */
export const AUTHORING_URL: string = new URL("../../authoring/index.js", import.meta.url).href;

/** Whether a path is the user's own code, as opposed to a package, Node or hooklab. */
export function isUserFile(file: string): boolean {
  if (!file.startsWith(sep) || file.startsWith(OWN_FOLDER)) return false;
  // hooklab's own examples lie under node_modules where it is installed.
  const packageFolder = OWN_FOLDER.slice(0, OWN_FOLDER.lastIndexOf(sep, OWN_FOLDER.length - 2));
  const path = file.startsWith(packageFolder + sep) ? file.slice(packageFolder.length) : file;
  return !path.includes(`${sep}node_modules${sep}`);
}

/** A loader's copy of the graph. The lab hears of each addition before the code runs. */
export class Recorder {
  constructor(
    readonly graph: Graph,
    private readonly fd: number,
  ) {}

  record(change: GraphChange): void {
    applyChange(this.graph, change);
    writeFileSync(this.fd, `${JSON.stringify(change)}\n`);
  }

  reading(id: string, file: string): void {
    this.record({ type: "read", id, file, stamp: stampOf(statFile(file)) });
  }

  forget(ids: readonly string[]): void {
    for (const id of ids) delete this.graph[id];
  }
}
