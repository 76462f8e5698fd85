import type { BackendContext } from "../server/backend.js";
import { findTsconfig } from "./entries.js";
import type { Graph } from "./graph.js";
import type { WorkerSetup } from "./protocol.js";
import { WorkerProcess } from "./worker-process.js";

type HeadStart = Pick<WorkerSetup, "rehearse" | "preload">;

// Two workers are always up while watching. A small young generation, and a collection once the spare
// is ready, save each of them some 50 MiB beside a large package.
const SMALL_HEAP = ["--max-semi-space-size=1", "--expose-gc"];

/** Starts every worker, keeps one spare warm, and ends them all. */
export class Workers {
  #preload: WorkerSetup["preload"] = "native";
  readonly #all = new Set<WorkerProcess>();
  #spare?: WorkerProcess;
  #closed = false;

  constructor(
    private readonly entries: string[],
    private readonly context: BackendContext,
  ) {}

  /** Has a spare rehearse `graph`, unless one is there. */
  warm(graph: Graph): void {
    if (!this.#closed && !this.#spare?.isAlive)
      this.#spare = this.start(graph, { rehearse: true, preload: this.#preload });
  }

  /** The spare, or else a new worker that knows `graph`. */
  take(graph: Graph): WorkerProcess {
    const spare = this.#spare;
    this.#spare = undefined;
    return spare?.isAlive ? spare : this.start(graph, { rehearse: false, preload: this.#preload });
  }

  /** For code that sets the environment, which its packages must then load after. */
  stopPreloading(): void {
    if (this.#preload !== "none") this.dropSpare();
    this.#preload = "none";
  }

  dropSpare(): void {
    void this.#spare?.stop();
    this.#spare = undefined;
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
      if (this.#spare === worker) this.#spare = this.start(graph, { rehearse: true, preload: this.#preload });
    });
    if (this.#closed) void worker.stop();
    return worker;
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#all].map((worker) => worker.stop()));
  }
}
