import { createHash } from "node:crypto";
import { readFileSync, type Stats } from "node:fs";
import { dirname, resolve, sep } from "node:path";
import { type FSWatcher, watch } from "chokidar";
import { now } from "../system/clock.js";
import { statFile } from "./stamp.js";

/** Files that were written, created or removed. The times are from `now()`. */
export interface NoticedSave {
  files: string[];
  savedAt: number;
  noticedAt: number;
}

/** Absolute paths. None has to exist yet. */
export interface WatchTarget {
  files?: Iterable<string>;
  /** Followed to any depth, except for hidden entries and `node_modules`. */
  folders?: Iterable<string>;
  /** Which files under `folders` count. All do by default. */
  filter?(file: string): boolean;
  /** Which folders under `folders` are looked into. All are by default. */
  enters?(folder: string): boolean;
}

// An editor may empty a file, or move it away, just before it writes the new content.
const EMPTY_GRACE_MS = 60;
// File times tick every few milliseconds, so only content tells two quick saves apart.
const LARGEST_HASHED_BYTES = 2 ** 20;
// When a folder is replaced, as by git checkout, a save that comes before the new one is watched sends no event.
const RECHECK_MS = 100;
const RECHECKS = 20;

/** Reports each save once and at once, however the editor writes. */
export class SaveWatcher {
  readonly #onSave: (save: NoticedSave) => void;
  readonly #onError: (error: unknown) => void;
  readonly #fingerprints = new Map<string, string>();
  readonly #touched = new Set<string>();
  readonly #held = new Map<string, NodeJS.Timeout>();
  /** Files that were just saved, and how many more times to look at each. */
  readonly #recent = new Map<string, number>();
  #rechecks?: NodeJS.Timeout;
  #target = { files: new Set<string>(), folders: [] as string[], filter: (_file: string): boolean => true };
  #watcher?: FSWatcher;
  #opened: Promise<void> = Promise.resolve();
  #closed = false;

  constructor(onSave: (save: NoticedSave) => void, onError: (error: unknown) => void) {
    this.#onSave = onSave;
    this.#onError = onError;
  }

  /** Replaces what is followed. Resolves once saves are seen; it is free when the paths are the same. */
  follow({ files = [], folders = [], filter = () => true, enters = () => true }: WatchTarget): Promise<void> {
    const before = this.#target;
    const target = { files: new Set(files), folders: [...folders], filter };
    this.#target = target;
    const isSame =
      target.files.size === before.files.size &&
      [...target.files].every((file) => before.files.has(file)) &&
      target.folders.join("\0") === before.folders.join("\0");
    if (!isSame) this.#opened = this.#opened.then(() => this.#reopen(enters));
    return this.#opened;
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#rechecks);
    for (const timer of this.#held.values()) clearTimeout(timer);
    await this.#opened;
    await this.#watcher?.close();
  }

  /** The new watcher is ready before the old one closes, so that no save falls between them. */
  async #reopen(enters: (folder: string) => boolean): Promise<void> {
    if (this.#closed) return;
    const { files, folders } = this.#target;
    const roots = new Set([...folders, ...[...files].map((file) => dirname(file))]);
    const previous = this.#watcher;
    this.#watcher = undefined;
    if (roots.size > 0) {
      const watcher = watch([...roots], {
        ignoreInitial: true,
        ignorePermissionErrors: true,
        atomic: false,
        ignored: (path, stats) =>
          !roots.has(path) &&
          !(stats?.isFile()
            ? this.#wants(path)
            : files.has(path) || (this.#encloses(path) && (!stats || enters(path)))),
      });
      // Chokidar throttles its own events, which delays or drops quick saves; the raw ones come at once.
      watcher.on("raw", (_event, name, details) => {
        const { watchedPath } = details as { watchedPath?: string };
        if (watchedPath && name)
          this.#touch(files.has(watchedPath) ? watchedPath : resolve(watchedPath, name));
      });
      for (const event of ["add", "change", "unlink"] as const)
        watcher.on(event, (file) => this.#touch(file));
      watcher.on("error", this.#onError);
      await new Promise<void>((ready) => watcher.once("ready", ready));
      this.#watcher = watcher;
    }
    await previous?.close();
  }

  /** Looks at each step of the path, because on macOS raw events also come from inside ignored folders. */
  #encloses(path: string): boolean {
    const isSkipped = (name: string): boolean => name.startsWith(".") || name === "node_modules";
    return this.#target.folders.some(
      (folder) => path.startsWith(folder + sep) && !path.slice(folder.length).split(sep).some(isSkipped),
    );
  }

  #wants(file: string): boolean {
    return this.#target.files.has(file) || (this.#encloses(file) && this.#target.filter(file));
  }

  #touch(file: string): void {
    if (!this.#wants(file)) return;
    if (this.#touched.size === 0) setImmediate(() => this.#flush());
    this.#touched.add(file);
  }

  #flush(): void {
    const written: [string, Stats | undefined][] = [];
    for (const file of this.#touched) {
      const stats = statFile(file);
      clearTimeout(this.#held.get(file));
      this.#held.delete(file);
      if (stats?.size) written.push([file, stats]);
      else if (!this.#closed) this.#hold(file);
    }
    this.#touched.clear();
    this.#report(written);
  }

  #hold(file: string): void {
    const release = (): void => {
      this.#held.delete(file);
      this.#report([[file, statFile(file)]]);
    };
    this.#held.set(file, setTimeout(release, EMPTY_GRACE_MS));
  }

  #report(candidates: [string, Stats | undefined][]): void {
    const save: NoticedSave = { files: [], savedAt: now(), noticedAt: now() };
    for (const [file, stats] of candidates) {
      const fingerprint = fingerprintOf(file, stats);
      if (this.#fingerprints.get(file) === fingerprint) continue;
      this.#fingerprints.set(file, fingerprint);
      save.files.push(file);
      this.#recent.set(file, RECHECKS);
      if (stats) save.savedAt = Math.min(save.savedAt, fromWallClock(stats.ctimeMs));
    }
    if (save.files.length === 0 || this.#closed) return;
    this.#onSave(save);
    this.#recheckSoon();
  }

  #recheckSoon(): void {
    clearTimeout(this.#rechecks);
    if (this.#closed || this.#recent.size === 0) return;
    this.#rechecks = setTimeout(() => {
      for (const [file, left] of this.#recent) {
        if (left > 1) this.#recent.set(file, left - 1);
        else this.#recent.delete(file);
        this.#touch(file);
      }
      this.#recheckSoon();
    }, RECHECK_MS);
  }
}

/** Two saves as one, timed from the later. */
export function mergeSaves(earlier: NoticedSave | undefined, later: NoticedSave): NoticedSave {
  return { ...later, files: [...new Set([...(earlier?.files ?? []), ...later.files])] };
}

/** The wall clock and `now()` part ways when the machine sleeps. A smaller gap is only rounding. */
function fromWallClock(time: number): number {
  const gap = Date.now() - now();
  return Math.abs(gap) < 2 ? time : time - gap;
}

function fingerprintOf(file: string, stats: Stats | undefined): string {
  try {
    if (!stats) return "";
    const content = stats.size > LARGEST_HASHED_BYTES ? String(stats.size) : readFileSync(file);
    return `${stats.mtimeMs}:${createHash("sha1").update(content).digest("hex")}`;
  } catch {
    return "";
  }
}
