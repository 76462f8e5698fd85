import { awaitBootstrap } from "../cluster/bootstrap.js";
import type { Lab } from "../session/lab.js";
import { type LabOptions, openLab } from "../session/open-lab.js";
import { now } from "../system/clock.js";
import { type Deferred, deferred } from "../system/deferred.js";
import { describeError } from "../system/errors.js";
import { serialQueue } from "../system/serial-queue.js";
import { hintsOf, pageOf, summarize, whyUnavailable } from "./catalog.js";
import { type Findings, shortfallOf } from "./checking/examiner.js";
import type { CheckResult, CourseEvent, CourseState } from "./events.js";
import type { CourseFolder } from "./folder.js";
import { type RunningCourse, runningCourses } from "./methods.js";
import { provideNamespaces } from "./sweep.js";
import { Visit } from "./visit.js";

const RECHECK_MS = 1000;
const KEPT_SAVES = 20;

interface CheckRequest {
  result: Promise<CheckResult>;
  savedAt?: number;
  /** Nobody asked for it, so it is told only if its result is news. */
  isRoutine: boolean;
}

/** One lab, on which one exercise at a time is open and is checked after every save. */
export class Session implements RunningCourse {
  readonly #inTurn = serialQueue();
  #name: string;
  #visit?: Visit;
  #obstacle?: Findings;
  #result?: CheckResult;
  /** A check that has not begun. Later requests join it. */
  #waiting?: CheckRequest;
  #nextSave: Deferred<void> = deferred();
  #recheck?: NodeJS.Timeout;

  /** The folder has been installed. No exercise is open until `check` names one. */
  static async start(
    folder: CourseFolder,
    options: Pick<LabOptions, "events" | "port"> = {},
  ): Promise<Session> {
    const lab = await openLab({ ...options, directory: folder.path, backends: [], watch: true });
    try {
      await provideNamespaces(lab.cluster);
      // Some exercises act as other users, and one blocks every write.
      await awaitBootstrap(lab.cluster, lab.signal);
      return new Session(lab, folder);
    } catch (error) {
      await lab.close();
      throw error;
    }
  }

  private constructor(
    readonly lab: Lab,
    readonly folder: CourseFolder,
  ) {
    this.#name = folder.current;
    runningCourses.set(lab, this);
    lab.onClose(() => {
      clearTimeout(this.#recheck);
      return this.#visit?.close();
    });
  }

  state(): CourseState {
    const progress = this.folder.progress.read();
    return {
      exercises: summarize(progress),
      current: this.#name,
      page: pageOf(this.#name),
      hints: hintsOf(this.#name).slice(0, progress.exercises[this.#name]?.hints ?? 0),
      result: this.#result,
    };
  }

  check(name: string = this.#name): Promise<CheckResult> {
    if (name === this.#name && this.#visit) return this.#request({ isRoutine: false });
    return this.#open(name);
  }

  async reset(name: string = this.#name): Promise<string | undefined> {
    if (name !== this.#name) return this.folder.reset(name);
    let backup: string | undefined;
    await this.#open(name, () => {
      backup = this.folder.reset(name);
    });
    return backup;
  }

  hint(name: string = this.#name): string[] {
    const hints = this.folder.hint(name);
    if (name === this.#name) this.#tell("hint");
    return hints;
  }

  /** Resolves when the next save has been noticed. */
  nextSave(): Promise<void> {
    return this.#nextSave.promise;
  }

  #open(name: string, meanwhile?: () => void): Promise<CheckResult> {
    this.#waiting = undefined;
    return this.#inTurn(async () => {
      const left = this.#visit;
      this.#visit = undefined;
      await left?.leave();
      meanwhile?.();
      this.#name = name;
      this.#result = undefined;
      this.folder.progress.change((progress) => {
        progress.current = name;
      });
      this.#tell("opened");
      this.#obstacle = undefined;
      if (!whyUnavailable(name)) await this.#visitNow(name);
      return this.#judge({ isRoutine: false });
    });
  }

  /** An exercise that does not open is a result, so that the others stay within reach. */
  async #visitNow(name: string): Promise<void> {
    try {
      this.#visit = await Visit.open(this.lab, this.folder, name, (savedAt) => this.#saved(savedAt));
      // The learner may have quit while it opened.
      await (this.lab.signal.aborted ? this.#visit.close() : this.#visit.settled());
    } catch (error) {
      this.#obstacle = { steps: [], shortfall: shortfallOf(error, "the exercise opens") };
    }
  }

  #saved(savedAt: number): void {
    // While an exercise opens, its first check is still to come.
    if (!this.#visit) return;
    this.#request({ savedAt, isRoutine: false }).catch((error) => this.#complain(error));
    this.#nextSave.resolve();
    this.#nextSave = deferred();
  }

  #request({ savedAt, isRoutine }: Omit<CheckRequest, "result">): Promise<CheckResult> {
    const request: CheckRequest = this.#waiting ?? {
      isRoutine,
      result: this.#inTurn(async () => {
        await this.#visit?.settled();
        if (this.#waiting === request) this.#waiting = undefined;
        return this.#judge(request);
      }),
    };
    request.savedAt = savedAt ?? request.savedAt;
    request.isRoutine &&= isRoutine;
    this.#waiting = request;
    return request.result;
  }

  async #judge({ savedAt, isRoutine }: Omit<CheckRequest, "result">): Promise<CheckResult> {
    clearTimeout(this.#recheck);
    const since = savedAt ?? now();
    const findings = (await this.#visit?.judge()) ?? this.#obstacle;
    this.lab.signal.throwIfAborted();
    const { steps = [], shortfall } = findings ?? {};
    const previous = this.#result;
    const result: CheckResult = {
      exercise: this.#name,
      outcome: findings ? (shortfall ? "failed" : "passed") : "skipped",
      steps,
      shortfall,
      reason: findings ? undefined : whyUnavailable(this.#name),
      ms: now() - since,
    };
    this.#result = result;
    if (findings)
      this.#record(findings, savedAt !== undefined && this.#visit?.exercise.code ? result.ms : undefined);
    const isNews = previous?.outcome !== result.outcome || previous.steps.length !== steps.length;
    if (!isRoutine || isNews) this.#tell("checked");
    if (this.#visit?.exercise.followsCluster && shortfall) {
      this.#recheck = setTimeout(() => {
        if (this.#visit) this.#request({ isRoutine: true }).catch((error) => this.#complain(error));
      }, RECHECK_MS);
    }
    return result;
  }

  #record({ shortfall, claims, measurements }: Findings, saveMs: number | undefined): void {
    this.folder.progress.changeExercise(this.#name, (record) => {
      if (!shortfall) record.passedAt ??= new Date().toISOString();
      if (claims) record.claims = { ...claims, ...record.claims };
      if (measurements) record.measurements = measurements;
      if (saveMs !== undefined)
        record.saves = [...(record.saves ?? []), Math.round(saveMs)].slice(-KEPT_SAVES);
    });
  }

  #tell(cause: CourseEvent["cause"]): void {
    this.lab.events.emit({ event: "course", cause, ...this.state() });
  }

  #complain(error: unknown): void {
    if (!this.lab.signal.aborted)
      this.lab.events.emit({ event: "error", during: "lab", ...describeError(error) });
  }
}
