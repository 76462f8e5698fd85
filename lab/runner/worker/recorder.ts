import { writeFileSync } from "node:fs";
import { dirname, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { applyChange, type Graph, type GraphChange } from "../graph.js";
import { stampOf, statFile } from "../stamp.js";

const OWN_FOLDER: string = fileURLToPath(new URL("../../..", import.meta.url));

/** What `import "hooklab"` means in a webhook: this running copy, installed beside it or not. */
export const AUTHORING_URL: string = new URL("../../authoring/index.js", import.meta.url).href;

/** The file behind a module's id. For a CommonJS file that an ES module imports, tsx puts a query in the path. */
export function fileOf(id: string): string {
  return id.startsWith("file:") ? fileURLToPath(id.replace(/%3Ftsx-.*/, "")) : id;
}

const webhookFolders: string[] = [];

/** A webhook may itself lie under node_modules, as hooklab's examples do once it is installed. */
export function noteEntries(entries: readonly string[]): void {
  webhookFolders.push(...entries.map((entry) => dirname(entry)));
}

/** Whether a path is the user's own code, as opposed to a package, Node or hooklab. */
export function isUserFile(file: string): boolean {
  if (!file.startsWith(sep) || file.startsWith(OWN_FOLDER)) return false;
  const folder = webhookFolders.find((candidate) => file.startsWith(candidate + sep)) ?? "";
  return !file.includes(`${sep}node_modules${sep}`, folder.length);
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
