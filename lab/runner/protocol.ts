import type { Readable } from "node:stream";
import type { HookSpec } from "../authoring/hook-spec.js";
import type { Reply } from "../server/backend.js";
import type { Graph, GraphChange, Staleness } from "./graph.js";

// One JSON value a line, on pipes of our own. Unlike Node's IPC channel they can be written
// synchronously, so the lab hears what a worker was doing even when it then hangs or dies.
export const COMMAND_FD = 3;
export const REPORT_FD = 4;
/** The loader thread has its own, because two threads' writes could interleave. */
export const LOADER_FD = 5;

export interface WorkerSetup {
  entries: string[];
  graph: Graph;
  tsconfig?: string;
  failOpen: boolean;
  /** Whether to use the wait for a save: compile the graph and warm up. */
  rehearse: boolean;
  /** How to run the packages that the graph imports, ahead of the load. */
  preload: "native" | "tsx" | "none";
}

export type Command =
  | ({ type: "prepare" } & WorkerSetup)
  | ({ type: "load" } & Staleness)
  /** The review follows on the next line. */
  | { type: "call"; id: number; path: string }
  | { type: "ping" }
  | { type: "inspect"; port: number };

export type Failure = NonNullable<Reply["failure"]>;

export interface LoadProblem extends Failure {
  fix?: string;
  file?: string;
  line?: number;
  column?: number;
}

export interface Loaded {
  hooks: HookSpec[];
  /** Whether loading wrote to `process.env`, which packages may read as they load. */
  changedEnvironment: boolean;
}

export type Report =
  | GraphChange
  | { type: "prepared" }
  /** A package failed to load without tsx. */
  | { type: "spoiled" }
  | ({ type: "loaded" } & Loaded)
  | { type: "load-failed"; problem: LoadProblem }
  /** Code that belongs to this call is about to run. */
  | { type: "running"; id: number }
  | { type: "answered"; id: number; body: string; failure?: Failure }
  /** Thrown or rejected where no handler awaits it. */
  | { type: "stray"; failure: Failure; id?: number }
  | { type: "pong" }
  | { type: "inspecting"; url?: string };

/** Calls back for each line that ends in `\n`. Unlike readline, it leaves `\r` and U+2028 alone. */
export function readLines(stream: Readable, onLine: (line: string) => void): void {
  let partial = "";
  stream.setEncoding("utf8").on("data", (chunk: string) => {
    const lines = chunk.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? "";
    for (const line of lines) onLine(line);
  });
}
