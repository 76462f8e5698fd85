import type { Stats } from "node:fs";
import { join } from "node:path";
import type { LabEvent } from "../session/events.js";
import { now } from "../system/clock.js";
import { describeError } from "../system/errors.js";
import { findSettings } from "./entries.js";
import { reachableFrom } from "./graph.js";
import { stampOf, statFile } from "./stamp.js";
import { type NoticedSave, SaveWatcher } from "./watch.js";
import type { WorkerProcess } from "./worker-process.js";

const FILE_TIME_TICK_MS = 10;
const EXTENSIONS = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".json"];

/** Watches all that the webhooks import or try to import, and the settings that apply to them. */
export class Sources {
  readonly #watcher: SaveWatcher;
  #followed = new Set<string>();
  #settings: string[] = [];

  constructor(
    private readonly entries: string[],
    private readonly onSave: (save: NoticedSave) => void,
    emit: (event: LabEvent) => void,
  ) {
    this.#watcher = new SaveWatcher(onSave, (error) =>
      emit({
        event: "error",
        during: "lab",
        message: `Saves may go unseen: ${describeError(error).message}`,
      }),
    );
  }

  isSetting(file: string): boolean {
    return this.#settings.includes(file);
  }

  /** Follows what these workers read. Where two read the same file, the later one counts. */
  async follow(workers: WorkerProcess[]): Promise<void> {
    const isOutdated = new Map<string, (stats: Stats | undefined) => boolean>();
    for (const { graph, missing, loadedFrom } of workers) {
      for (const file of [...missing].flatMap(candidatesFor)) {
        isOutdated.set(file, (stats) => (stats?.ctimeMs ?? 0) > loadedFrom - FILE_TIME_TICK_MS);
      }
      for (const { file, stamp } of Object.values(reachableFrom(graph, this.entries))) {
        isOutdated.set(file, (stats) => stampOf(stats) !== stamp);
      }
    }
    const added = [...isOutdated].filter(([file]) => !this.#followed.has(file));
    this.#settings = findSettings(this.entries);
    this.#followed = new Set(isOutdated.keys());
    await this.#watcher.follow({ files: [...this.entries, ...this.#settings, ...this.#followed] });

    // These were saved after a worker looked at them, but before they were watched.
    const files = added.filter(([file, test]) => test(statFile(file))).map(([file]) => file);
    if (files.length > 0) this.onSave({ files, savedAt: now(), noticedAt: now() });
  }

  close(): Promise<void> {
    return this.#watcher.close();
  }
}

/** The files that would satisfy an import of `path`. */
function candidatesFor(path: string): string[] {
  const stem = path.replace(/\.[cm]?jsx?$/, "");
  return [path, ...EXTENSIONS.flatMap((extension) => [stem + extension, join(path, `index${extension}`)])];
}
