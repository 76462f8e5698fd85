import { cpSync, existsSync, lstatSync, mkdirSync, readdirSync, realpathSync, symlinkSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { statFile } from "../runner/stamp.js";
import { LabError } from "../system/errors.js";
import { packageFile } from "../system/package-files.js";
import { createScratchDirectory } from "../system/scratch-directory.js";

const LEFT_OUT = new Set([".git", ".hooklab"]);
const INSTALLED = new Set(["node_modules", ".venv", "venv"]);
// These apply to the files around their real path, so a link would not do.
const SETTINGS = /^(package|tsconfig.*)\.json$/;
const MOST_FILES = 100_000;
const MOST_BYTES = 2 * 2 ** 30;

/**
 * The user's folders, copied under their own absolute paths. All else in the folders above them is
 * linked, so that `../common` and an outer `node_modules` are still found.
 */
export class ScratchCopy {
  readonly #scratch = createScratchDirectory();
  readonly #root = join(this.#scratch.path, "copy");
  #files = 0;
  #bytes = 0;

  constructor(folders: readonly string[], workingFolder: string) {
    try {
      const copied = folders.map((folder) => realpathSync(folder));
      this.#mirror(sep, copied, [...copied, realpathSync(workingFolder)]);
      // For a peer that runs under plain tsx, where the project has not installed hooklab.
      mkdirSync(this.own("node_modules"));
      symlinkSync(packageFile(), this.own("node_modules/hooklab"));
    } catch (error) {
      this.remove();
      throw error;
    }
  }

  /** Where one of the user's paths is in the copy. */
  pathOf(original: string): string {
    return join(this.#root, existsSync(original) ? realpathSync(original) : resolve(original));
  }

  /** The user's path for a text that names paths in the copy. */
  restorePaths(text: string): string {
    return text.replaceAll(this.#root, "");
  }

  /** A place for a file of our own. */
  own(name: string): string {
    return join(this.#scratch.path, name);
  }

  /** False where a link leads back to the user's own file. */
  holds(file: string): boolean {
    return statFile(file) !== undefined && realpathSync(file).startsWith(this.#root + sep);
  }

  remove(): void {
    this.#scratch.remove();
  }

  #mirror(folder: string, copied: string[], needed: string[]): void {
    const target = join(this.#root, folder);
    const leadsToNeeded = (path: string): boolean =>
      needed.some((end) => (end + sep).startsWith(join(path, sep)));
    if (copied.includes(folder)) {
      cpSync(folder, target, {
        recursive: true,
        verbatimSymlinks: true,
        filter: (path) => this.#admit(path, folder),
      });
      return;
    }
    mkdirSync(target, { recursive: true });
    const onTheWay = needed.filter((end) => end.startsWith(join(folder, sep)) && end !== folder);
    const steps = onTheWay.map((end) => end.slice(join(folder, sep).length).split(sep)[0] ?? "");
    for (const name of new Set([...steps, ...listIfAllowed(folder)])) {
      const path = join(folder, name);
      if (leadsToNeeded(path)) this.#mirror(path, copied, needed);
      else if (SETTINGS.test(name) && statFile(path)) cpSync(path, join(target, name), { dereference: true });
      else if (!LEFT_OUT.has(name)) symlinkSync(path, join(target, name));
    }
  }

  #admit(path: string, folder: string): boolean {
    if (path === folder) return true;
    if (INSTALLED.has(basename(path))) {
      mkdirSync(dirname(join(this.#root, path)), { recursive: true });
      symlinkSync(path, join(this.#root, path));
      return false;
    }
    const stats = lstatSync(path);
    if (LEFT_OUT.has(basename(path)) || path === this.#scratch.path || stats.isSocket() || stats.isFIFO())
      return false;
    this.#bytes += stats.size;
    if (++this.#files > MOST_FILES || this.#bytes > MOST_BYTES) {
      throw new LabError(
        `${folder} is too large to copy: the limit is ${MOST_FILES} files and 2 GiB.`,
        "Keep the webhook in a folder of its own.",
      );
    }
    return true;
  }
}

/** A folder such as /home may let us through but not look. */
function listIfAllowed(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
