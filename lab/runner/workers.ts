import type { BackendContext } from "../server/backend.js";
import { findTsconfig } from "./entries.js";
import { type Graph, importsOf, importsPackages } from "./graph.js";
import type { WorkerSetup } from "./protocol.js";
import { WorkerProcess } from "./worker-process.js";

type HeadStart = Pick<WorkerSetup, "rehearse" | "preload">;

// Several workers are always up while watching. A small young generation, and a collection once a spare
// is ready, save each of them some 50 MiB beside a large package.
const SMALL_HEAP = ["--max-semi-space-size=1", "--expose-gc"];

export const MOST_SPARES = 2;

/** Starts every worker, keeps spares warm, and ends them all. */
export class Workers {
  #preload: WorkerSetup["preload"] = "native";
  readonly #all = new Set<WorkerProcess>();
  /** The oldest, and so the warmest, comes first. */
  #spares: WorkerProcess[] = [];
  #closed = false;

  constructor(
    private readonly entries: string[],
    private readonly context: BackendContext,
  ) {}

  /**
   * Has spares rehearse `graph`, up to `most`. A second one takes the save that comes while the first is
   * being replaced. Beside packages it would take too much memory.
   */
  warm(graph: Graph, most = MOST_SPARES): void {
    const wanted = importsPackages(graph) ? 1 : most;
    this.#dropSpares((spare) => !spare.isAlive);
    while (!this.#closed && this.#spares.length < wanted) {
      this.#spares.push(this.start(graph, { rehearse: true, preload: this.#preload }));
    }
  }

  /** A spare, or else a new worker that knows `graph`. */
  take(graph: Graph): WorkerProcess {
    this.#dropSpares((spare) => !spare.isAlive);
    return this.#spares.shift() ?? this.start(graph, { rehearse: false, preload: this.#preload });
  }

  /** A spare may wait through a save, and file times alone can miss a quick one. */
  noteSave(files: readonly string[]): void {
    for (const { saved } of this.#spares) for (const file of files) saved.add(file);
  }

  /** For code that sets the environment, which its packages must then load after. */
  stopPreloading(): void {
    if (this.#preload !== "none") this.dropAllSpares();
    this.#preload = "none";
  }

  dropAllSpares(): void {
    this.#dropSpares(() => true);
  }

  /** Drops the spares that have not rehearsed all that `graph` imports. */
  dropSparesBehind(graph: Graph): void {
    this.#dropSpares((spare) => {
      const rehearsed = importsOf(spare.graph);
      return [...importsOf(graph)].some((id) => !rehearsed.has(id));
    });
  }

  start(graph: Graph, head: HeadStart = { rehearse: false, preload: "none" }): WorkerProcess {
    const { entries, context } = this;
    const worker = new WorkerProcess(
      { entries, graph, tsconfig: findTsconfig(entries), failOpen: context.failOpen, ...head },
      context.watch ? SMALL_HEAP : [],
      (event) => context.emit(event),
    );
    this.#all.add(worker);
    void worker.ended.then(() => this.#all.delete(worker));
    void worker.next("spoiled").then(() => {
      if (this.#preload === "native") this.#preload = "tsx";
      void worker.stop();
      if (!this.#spares.includes(worker)) return;
      this.dropAllSpares();
      this.warm(graph);
    });
    if (this.#closed) void worker.stop();
    return worker;
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#all].map((worker) => worker.stop()));
  }

  #dropSpares(isUnfit: (spare: WorkerProcess) => boolean): void {
    const unfit = this.#spares.filter(isUnfit);
    for (const spare of unfit) void spare.stop();
    this.#spares = this.#spares.filter((spare) => !unfit.includes(spare));
  }
}
