import { createHash } from "node:crypto";
import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { findUpwards } from "../runner/entries.js";
import { LabError } from "../system/errors.js";
import { ensureStateDirectory, findStateDirectory } from "../system/state-directory.js";
import { EXERCISES, hintsOf, nextAfter, readFiles, starterOf, summarize } from "./catalog.js";
import { type ExerciseProgress, ProgressFile } from "./progress.js";
import { provideProject } from "./project.js";

const DEFAULT_FOLDER = "hooklab-course";
const PROGRESS_FILE = "course-progress.json";
/** In the state folder. It marks the course's folder even when the progress file has been moved away. */
export const COURSE_STATE = "course";

/** The learner's own copy of the course. Nothing that they wrote is replaced without a backup. */
export class CourseFolder {
  readonly progress: ProgressFile;

  constructor(readonly path: string) {
    this.progress = new ProgressFile(join(path, PROGRESS_FILE));
  }

  /** The one given, else the course at or above the working folder, else `./hooklab-course`. It need not exist. */
  static locate(given?: string): CourseFolder {
    const marker = findUpwards(process.cwd(), PROGRESS_FILE) ?? findStateDirectory(".", COURSE_STATE);
    const path = resolve(given ?? (marker ? dirname(marker) : DEFAULT_FOLDER));
    return new CourseFolder(existsSync(path) ? realpathSync(path) : path);
  }

  /** The exercise that was open last, or the first. */
  get current(): string {
    const progress = this.progress.read();
    const known = EXERCISES.find((name) => name === progress.current);
    return known ?? nextAfter(undefined, summarize(progress)) ?? (EXERCISES[0] as string);
  }

  pathOf(name: string, file = ""): string {
    return join(this.path, name, file);
  }

  /** Writes what is missing and what a newer course has changed. Gives the backups that this took. */
  install(): string[] {
    this.progress.read();
    this.#refuseOtherProject();
    mkdirSync(join(ensureStateDirectory(this.path), COURSE_STATE), { recursive: true });
    provideProject(this.path);
    const backups: string[] = [];
    this.progress.change(({ exercises }) => {
      for (const name of EXERCISES) {
        exercises[name] ??= {};
        backups.push(...this.#update(name, exercises[name]));
      }
    });
    return backups;
  }

  /** Puts the starter back. Gives the folder with a copy of the learner's work, if there was any. */
  reset(name: string): string | undefined {
    this.progress.read();
    const starter = starterOf(name);
    const present = readFiles(this.pathOf(name));
    const hasWork = [...present].some(([file, text]) => starter.get(file) !== text);
    const backup = hasWork ? this.#backUp(name) : undefined;
    // The folders stay: a shell or an editor may be in one.
    for (const file of present.keys()) if (!starter.has(file)) rmSync(this.pathOf(name, file));
    for (const [file, text] of starter) if (present.get(file) !== text) this.write(name, file, text);
    this.progress.changeExercise(name, (record) => {
      record.passedAt = undefined;
    });
    return backup;
  }

  /** Reveals one more hint, and gives all so far. */
  hint(name: string): string[] {
    const hints = hintsOf(name);
    const { exercises } = this.progress.changeExercise(name, (record) => {
      record.hints = Math.min((record.hints ?? 0) + 1, hints.length);
    });
    return hints.slice(0, exercises[name]?.hints);
  }

  write(name: string, file: string, text: string): void {
    const path = this.pathOf(name, file);
    mkdirSync(dirname(path), { recursive: true });
    // What a link points to is in no backup.
    if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) rmSync(path);
    writeFileAtomic.sync(path, text, { fsync: false });
  }

  #update(name: string, record: ExerciseProgress): string[] {
    const backups: string[] = [];
    const written = record.starter;
    record.starter = { ...written };
    for (const [file, text] of starterOf(name)) {
      const path = this.pathOf(name, file);
      const present = existsSync(path) ? checksumOf(readFileSync(path)) : undefined;
      const shipped = checksumOf(text);
      record.starter[file] = shipped;
      // With no record, a file that is there counts as the learner's work on today's starter.
      const isOutdated = written !== undefined && written[file] !== shipped && present !== shipped;
      if (present !== undefined && !isOutdated) continue;
      if (present !== undefined && present !== written?.[file] && backups.length === 0)
        backups.push(this.#backUp(name));
      this.write(name, file, text);
    }
    return backups;
  }

  #backUp(name: string): string {
    mkdirSync(join(this.path, "backups"), { recursive: true });
    const time = new Date().toISOString().slice(0, 19).replaceAll(":", "");
    const backup = mkdtempSync(join(this.path, "backups", `${name}-${time}-`));
    cpSync(this.pathOf(name), backup, { recursive: true });
    return backup;
  }

  #refuseOtherProject(): void {
    const isCourse = [PROGRESS_FILE, join(".hooklab", COURSE_STATE)].some((mark) =>
      existsSync(join(this.path, mark)),
    );
    if (isCourse || !existsSync(this.path) || readdirSync(this.path).every((name) => name.startsWith(".")))
      return;
    throw new LabError(
      `${this.path} holds other files, so the course was not copied there.`,
      "Give a new or empty folder with --dir.",
    );
  }
}

function checksumOf(content: string | Buffer): string {
  return createHash("sha256").update(content).digest("hex").slice(0, 16);
}
