import { relative } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { applyManifests } from "../cluster/apply.js";
import { type NoticedSave, SaveWatcher } from "../runner/watch.js";
import type { ErrorEvent, LabEvent } from "../session/events.js";
import type { Lab } from "../session/lab.js";
import { now } from "../system/clock.js";
import { type Deferred, deferred } from "../system/deferred.js";
import { describeError, LabError } from "../system/errors.js";
import { Teardown } from "../system/teardown.js";
import { within } from "../system/within.js";
import { loadExercise } from "./catalog.js";
import { givenBackend } from "./checking/code.js";
import { Examiner, type Findings, shortfallOf, Unmet } from "./checking/examiner.js";
import type { Exercise, Place } from "./exercise.js";
import type { CourseFolder } from "./folder.js";
import { sweep } from "./sweep.js";

// Above the runner's own limit for code that never finishes loading.
const LOAD_LIMIT_MS = 20_000;
// Not logs, which checks cause, nor what editors keep beside a file.
const CHECKED_FILE = /\.(ya?ml|json|crt|key|mjs)$/;
// Commands write these in sets, and a check between two of a set would report a key that does not fit.
const GENERATED_FILE = /\.(crt|key|mjs)$/;
const QUIET_MS = 150;

/** One exercise, from its opening on the shared lab until it has left nothing behind. */
export class Visit {
  readonly #place: Place;
  #prepared: unknown;
  /** Pending from a save of the learner's code until that has loaded, or failed to. */
  #loading?: Deferred<void>;
  #quietAt = 0;
  #problem?: Omit<ErrorEvent, "event">;

  /** `onSave` gets the time of each save that calls for a check. */
  static async open(
    lab: Lab,
    folder: CourseFolder,
    name: string,
    onSave: (savedAt: number) => void,
  ): Promise<Visit> {
    const visit = new Visit(lab, folder, name, await loadExercise(name), onSave);
    try {
      await visit.#enter();
      return visit;
    } catch (error) {
      await visit.leave().catch(() => undefined);
      throw error;
    }
  }

  private constructor(
    lab: Lab,
    private readonly folder: CourseFolder,
    name: string,
    readonly exercise: Exercise<unknown>,
    private readonly onSave: (savedAt: number) => void,
  ) {
    this.#place = { lab, path: (file) => folder.pathOf(name, file), teardown: new Teardown() };
  }

  /** Waits until the latest save is whole and in effect. */
  async settled(): Promise<void> {
    while (now() < this.#quietAt) await delay(this.#quietAt - now());
    if (this.#loading) await within(LOAD_LIMIT_MS, this.#loading.promise, undefined);
    this.#loading = undefined;
  }

  async judge(): Promise<Findings> {
    const exam = new Examiner({ ...this.#place, teardown: new Teardown() });
    try {
      this.#refuseUnloaded();
      await this.exercise.check(exam, this.#prepared);
    } catch (error) {
      const shortfall = shortfallOf(error, "something that the cluster can use");
      const happened = shortfall.happened
        .replaceAll(`file://${this.folder.path}/`, "")
        .replaceAll(`${this.folder.path}/`, "");
      exam.findings.shortfall = { ...shortfall, happened };
    }
    await exam.teardown.run();
    return exam.findings;
  }

  /** Ends the exercise's own servers and watchers. */
  close(): Promise<void> {
    this.#loading?.resolve();
    return this.#place.teardown.run();
  }

  async leave(): Promise<void> {
    const { lab } = this.#place;
    await this.close();
    await lab.methods.clearFaults({});
    await lab.workspace.use([]);
    await sweep(lab.cluster);
  }

  async #enter(): Promise<void> {
    const { lab, path, teardown } = this.#place;
    const { objects = [], code, given = [] } = this.exercise;
    await applyManifests(
      lab.cluster,
      objects.map((object) => ({ file: "(the exercise)", line: 1, object })),
    );
    const watcher = new SaveWatcher(
      (save) => this.#saved(save),
      (error) => lab.events.emit({ event: "error", during: "lab", ...describeError(error) }),
    );
    teardown.add(() => watcher.close());
    teardown.add(lab.events.subscribe((event) => this.#heard(event)));
    const own = code ? [await code.serve(this.#place)] : [];
    await lab.workspace.use([...own, givenBackend(given)]).catch((error) => {
      // The learner's next save can mend a hook that the cluster refuses.
      if (lab.workspace.hooks.length <= given.length) throw error;
      this.#problem = { during: "register", ...describeError(error) };
    });
    this.#prepared = await this.exercise.prepare?.(this.#place);
    // The code's backend follows its imports, and tells of each reload.
    const filter = (file: string): boolean =>
      code ? file === path(code.file) || file.endsWith("_test.rego") : CHECKED_FILE.test(file);
    await watcher.follow({ folders: [path()], filter });
  }

  #saved({ files, savedAt }: NoticedSave): void {
    const { code } = this.exercise;
    if (code && files.includes(this.#place.path(code.file))) this.#loading ??= deferred();
    if (files.some((file) => GENERATED_FILE.test(file))) this.#quietAt = now() + QUIET_MS;
    this.onSave(savedAt);
  }

  #heard(event: LabEvent): void {
    const mendsSetup = event.event === "examples" && this.#problem?.during === "register";
    if (event.event === "reload" || mendsSetup) this.#problem = undefined;
    else if (event.event === "error" && (event.during === "load" || event.during === "register"))
      this.#problem = event;
    else return;
    const awaited = this.#loading;
    this.#loading = undefined;
    // Nobody waits for a reload that came from an imported file.
    if (awaited) awaited.resolve();
    else this.onSave(now() - (event.event === "reload" ? event.ms : 0));
  }

  #refuseUnloaded(): void {
    if (!this.#problem) return;
    const { during, file, line, column, message, fix } = this.#problem;
    const place = file && [relative(this.folder.path, file), line, column].filter(Boolean).join(":");
    const error = new LabError(place && !message.includes(place) ? `${place}: ${message}` : message, fix);
    throw new Unmet(
      shortfallOf(error, during === "load" ? "code that loads" : "a hook that the cluster accepts"),
    );
  }
}
