import { EventEmitter } from "node:events";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import type { LabEvent, OutputEvent } from "../session/events.js";
import { type OwnedProcess, spawnOwned } from "../system/owned-process.js";
import { packageFile } from "../system/package-files.js";
import { applyChange, type Graph, type GraphChange, type Staleness } from "./graph.js";
import {
  COMMAND_FD,
  type Command,
  LOADER_FD,
  type Loaded,
  type LoadProblem,
  REPORT_FD,
  type Report,
  readLines,
  type WorkerSetup,
} from "./protocol.js";

export type LoadResult = Loaded | { problem: LoadProblem };

const NEWLINE = 0x0a;
const SPACE = 0x20;

/** Turns what a child prints into `output` events. */
export function forwardOutput({ child }: OwnedProcess, emit: (event: OutputEvent) => void): void {
  for (const stream of ["stdout", "stderr"] as const) {
    const lines = createInterface({ input: child[stream] as Readable, crlfDelay: Number.POSITIVE_INFINITY });
    lines.on("line", (text) => emit({ event: "output", stream, text }));
  }
}

/** The lab's end of one worker. It starts as a spare, loads the user's code once, then answers calls. */
export class WorkerProcess extends EventEmitter<{ report: [Report]; graph: [] }> {
  /** All that this process has read, or was given. */
  readonly graph: Graph;
  /** Paths at which an import was looked for in vain. */
  readonly missing = new Set<string>();
  /** Files that were saved after its graph was read. */
  readonly saved = new Set<string>();
  /** Settles when loading would start at once, or can never start. False calls for another worker. */
  readonly prepared: Promise<boolean>;
  /** When it was told to load, by the wall clock. */
  loadedFrom = Number.POSITIVE_INFINITY;
  /** Settles once the process is gone and its last report has been read. */
  readonly ended: Promise<string>;
  readonly #process: OwnedProcess;
  readonly #commands: Writable;
  readonly #result: Promise<LoadResult>;

  constructor(
    readonly setup: WorkerSetup,
    nodeFlags: string[],
    emit: (event: LabEvent) => void,
  ) {
    super();
    this.graph = { ...setup.graph };
    this.#process = spawnOwned(
      process.execPath,
      [...nodeFlags, packageFile("dist/lab/runner/worker/main.js")],
      {
        stdio: ["ignore", "pipe", "pipe", "pipe", "pipe", "pipe"],
      },
    );
    const pipes = this.#process.child.stdio as unknown as (Readable & Writable)[];
    this.#commands = (pipes[COMMAND_FD] as Writable).on("error", () => {});
    forwardOutput(this.#process, emit);
    const drained = [REPORT_FD, LOADER_FD].map((fd) => this.#listen(pipes[fd] as Readable));
    this.ended = Promise.all([this.#process.ended, ...drained]).then(([how]) => how);
    this.#result = Promise.race([
      this.next("loaded"),
      this.next("load-failed"),
      this.ended.then((how) => ({ problem: { message: `The code ${how} while it was loading` } })),
    ]);
    const settled = Promise.race([this.next("prepared"), this.#result]);
    this.prepared = Promise.race([this.next("spoiled").then(() => false), settled.then(() => true)]);
    this.send({ type: "prepare", ...setup });
  }

  get isAlive(): boolean {
    const { exitCode, signalCode } = this.#process.child;
    return exitCode === null && signalCode === null;
  }

  /** With nothing stale it runs the graph that it was given, whatever the files hold by now. */
  async load(stale: Staleness = { changed: [], relinked: [] }): Promise<LoadResult> {
    await this.prepared;
    for (const id of stale.changed) delete this.graph[id];
    this.loadedFrom = Date.now();
    this.send({ type: "load", ...stale });
    return this.#result;
  }

  send(command: Command): void {
    this.#commands.write(`${JSON.stringify(command)}\n`);
  }

  sendCall(id: number, path: string, review: Buffer): void {
    if (!this.#commands.writableCorked) {
      this.#commands.cork();
      process.nextTick(() => this.#commands.uncork());
    }
    this.send({ type: "call", id, path });
    // The apiserver ends a review with a line break. In JSON any other one is just white space.
    const line = review.at(-1) === NEWLINE ? review.subarray(0, -1) : review;
    this.#commands.write(
      line.includes(NEWLINE) ? line.map((byte) => (byte === NEWLINE ? SPACE : byte)) : line,
    );
    this.#commands.write("\n");
  }

  /** The next report of one type. It never settles if the process ends first. */
  next<Type extends Report["type"]>(type: Type): Promise<Extract<Report, { type: Type }>> {
    return new Promise((resolve) => {
      const listener = (report: Report): void => {
        if (report.type !== type) return;
        this.off("report", listener);
        resolve(report as Extract<Report, { type: Type }>);
      };
      this.on("report", listener);
    });
  }

  async stop(): Promise<void> {
    await this.#process.stop();
  }

  #listen(pipe: Readable): Promise<unknown> {
    readLines(pipe, (line) => {
      const report: Report = JSON.parse(line);
      if (!isGraphChange(report)) return void this.emit("report", report);
      applyChange(this.graph, report);
      if (report.type === "unresolved") for (const path of report.tried) this.missing.add(path);
      this.emit("graph");
    });
    return new Promise((resolve) => pipe.on("error", () => {}).on("close", resolve));
  }
}

function isGraphChange(report: Report): report is GraphChange {
  const { type } = report;
  return type === "read" || type === "compiled" || type === "resolved" || type === "unresolved";
}
