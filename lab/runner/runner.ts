import { dirname } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { HookSpec } from "../authoring/hook-spec.js";
import type { Backend, BackendContext, Call, Reply } from "../server/backend.js";
import { now } from "../system/clock.js";
import { LabError } from "../system/errors.js";
import { within } from "../system/within.js";
import { CodeVersion, type VersionHost } from "./code-version.js";
import { DEBUG_TIMEOUT_SECONDS, DebuggerPort } from "./debugger.js";
import { findStale, type Graph, reachableFrom } from "./graph.js";
import { LOAD_OVERRUN, LOAD_TIMEOUT_MS, toLoadError, toLoadEvent } from "./load-problems.js";
import type { LoadProblem } from "./protocol.js";
import type { Sources } from "./sources.js";
import { mergeSaves, type NoticedSave } from "./watch.js";
import type { LoadResult, WorkerProcess } from "./worker-process.js";
import { MOST_SPARES, Workers } from "./workers.js";

// Ending the old process and starting a spare wait this long, to leave the cores to the first decisions.
const HOUSEKEEPING_DELAY_MS = 40;
// The second spare leaves the cores to the rest of the lab's start.
const SECOND_SPARE_DELAY_MS = 1200;
// A file that is written in pieces fails to load until its last piece lands.
const ERROR_DELAY_MS = 80;
// A call that comes just after a save waits this long for the new code, before the old code answers it.
const HOLD_MS = 50;

/** Loads each save into a warm process, and switches to it only when it has loaded. */
export class Runner implements Backend {
  readonly folders: string[];
  readonly #workers: Workers;
  readonly #debugger?: DebuggerPort;
  readonly #host: VersionHost;
  #sources?: Sources;
  #version?: CodeVersion;
  /** The newest attempt to load, while it runs and after it has failed. */
  #attempt?: WorkerProcess;
  /** Saved since the serving code was read. */
  #unserved?: NoticedSave;
  #settingsChanged = false;
  /** The worker that will load the newest save once it is warm. */
  #awaited?: WorkerProcess;
  #hold?: Promise<void>;
  #housekeeping?: NodeJS.Timeout;
  #closed = false;

  constructor(
    private readonly entries: string[],
    private readonly context: BackendContext,
    inspect: number | undefined,
  ) {
    this.folders = [...new Set(entries.map((entry) => dirname(entry)))];
    this.#workers = new Workers(entries, context);
    if (inspect !== undefined) this.#debugger = new DebuggerPort(inspect, (event) => context.emit(event));
    this.#host = {
      failOpen: context.failOpen,
      patient: inspect !== undefined,
      workerFor: (graph) => this.#workers.start(graph).on("graph", () => this.#keepHouse()),
      restarted: (successor) => this.#debugger?.moveTo(successor),
      complain: (failure) =>
        void (this.#closed || context.emit({ event: "error", during: "call", ...failure })),
    };
  }

  get hooks(): readonly HookSpec[] {
    return this.#version?.hooks ?? [];
  }

  async start(): Promise<void> {
    const worker = this.#workers.start({});
    const watching = this.context.watch ? import("./sources.js") : undefined;
    const result = await this.#load(worker, []);
    if (!("problem" in result)) this.#serve(worker, result.hooks);
    else if (this.context.watch) this.#complain(result.problem);
    else throw toLoadError({ file: this.entries[0], ...result.problem });
    if (!watching) return;

    // Until the apiserver answers, it needs the cores more than a spare does.
    void Promise.allSettled([this.context.cluster]).then(() => this.#workers.warm(this.#reusableGraph(), 1));
    const { Sources } = await watching;
    this.#sources = new Sources(
      this.entries,
      (save) => void this.#reload(save),
      (event) => this.context.emit(event),
    );
    await this.#follow();
    if (!this.#housekeeping) this.#keepHouse(SECOND_SPARE_DELAY_MS);
  }

  async call(call: Call): Promise<Reply> {
    const before = this.#version;
    if (this.#hold) await this.#hold;
    const version = this.#version?.serves(call.hook) ? this.#version : before;
    if (!version) throw new LabError("No code has loaded yet.");
    return version.call(call);
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#housekeeping);
    this.#version?.abandon();
    await Promise.all([this.#sources?.close(), this.#workers.close()]);
  }

  async #reload(noticed: NoticedSave): Promise<void> {
    this.#unserved = mergeSaves(this.#unserved, noticed);
    this.#workers.noteSave(noticed.files);
    if (noticed.files.some((file) => this.#sources?.isSetting(file))) {
      this.#settingsChanged = true;
      this.#workers.dropAllSpares();
    } else if (this.#awaited) return;

    // Saves that come while the worker warms up join this one, so a burst loads once.
    const worker = this.#workers.take(this.#reusableGraph());
    this.#awaited = worker;
    this.#keepHouse();
    const isUsable = await within(LOAD_TIMEOUT_MS, worker.prepared, undefined);
    if (isUsable === undefined) this.#workers.stopPreloading();
    if (this.#awaited !== worker) return worker.stop();
    this.#awaited = undefined;
    const save = this.#unserved ?? noticed;
    if (!isUsable && worker.setup.preload !== "none") return this.#startOver(worker, save);
    const loading = this.#load(worker, save.files);
    this.#holdCallsFor(loading);
    const result = await loading;
    if (this.#attempt !== worker || this.#closed) return;

    if ("problem" in result) {
      await delay(ERROR_DELAY_MS);
      if (this.#unserved === save && !this.#closed) this.#complain(result.problem);
    } else if (result.changedEnvironment && worker.setup.preload !== "none") {
      return this.#startOver(worker, save);
    } else {
      if (this.#unserved === save) {
        this.#unserved = undefined;
        this.#settingsChanged = false;
      }
      const version = this.#serve(worker, result.hooks);
      this.context.reloaded({ ...save, version, loadedAt: now() });
    }
    this.#keepHouse();
  }

  #holdCallsFor(loading: Promise<unknown>): void {
    const hold: Promise<void> = within(HOLD_MS, loading, undefined).then(() => {
      if (this.#hold === hold) this.#hold = undefined;
    });
    this.#hold = hold;
  }

  /** Gives up on a spare whose preloaded packages would not behave as under plain tsx. */
  #startOver(worker: WorkerProcess, save: NoticedSave): Promise<void> {
    void worker.stop();
    return this.#reload(save);
  }

  async #load(worker: WorkerProcess, saved: string[]): Promise<LoadResult> {
    void this.#attempt?.stop();
    this.#attempt = worker;
    const loading = worker.load(findStale(worker.graph, new Set([...worker.saved, ...saved])));
    // Imports turn up while the code loads, and later through `import()`.
    worker.on("graph", () => this.#keepHouse());
    const result = await within(LOAD_TIMEOUT_MS, loading, { problem: LOAD_OVERRUN });
    if ("problem" in result) await worker.stop();
    else if (result.changedEnvironment) this.#workers.stopPreloading();
    return result;
  }

  #serve(worker: WorkerProcess, hooks: HookSpec[]): number {
    const previous = this.#version;
    const specs = this.#debugger
      ? hooks.map((hook) => ({ ...hook, timeoutSeconds: DEBUG_TIMEOUT_SECONDS }))
      : hooks;
    this.#attempt = undefined;
    this.#version = new CodeVersion((previous?.number ?? 0) + 1, specs, worker, this.#host);
    this.#debugger?.moveTo(worker);
    this.#workers.dropSparesBehind(reachableFrom(worker.graph, this.entries));
    if (previous) setTimeout(() => previous.retire(), this.#debugger ? 0 : HOUSEKEEPING_DELAY_MS);
    return this.#version.number;
  }

  #keepHouse(afterMs = HOUSEKEEPING_DELAY_MS): void {
    if (!this.#sources || this.#closed) return;
    clearTimeout(this.#housekeeping);
    this.#housekeeping = setTimeout(() => {
      void this.#follow();
      if (this.#attempt?.isAlive) return;
      // While a save waits for its worker, more are likely to follow. One more warming leaves that worker a core.
      this.#workers.warm(this.#reusableGraph(), this.#awaited ? 1 : MOST_SPARES);
      this.#workers.noteSave(this.#unserved?.files ?? []);
    }, afterMs);
  }

  async #follow(): Promise<void> {
    await this.#sources?.follow([this.#version?.worker ?? [], this.#attempt ?? []].flat());
  }

  #reusableGraph(): Graph {
    if (!this.#version || this.#settingsChanged) return {};
    return reachableFrom(this.#version.worker.graph, this.entries);
  }

  #complain(problem: LoadProblem): void {
    this.context.emit(toLoadEvent({ file: this.entries[0], ...problem }, this.#version?.number));
  }
}
