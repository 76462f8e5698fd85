import type { HookKind, HookSpec } from "../authoring/hook-spec.js";
import type { CourseEvent } from "../course/events.js";
import type { DrillEvent, FaultEvent } from "../faults/events.js";
import type { AuditEvent } from "../policy/events.js";
import type { Verdict } from "../trial/verdict.js";

/** Everything that a running lab says. Secrets are redacted before an event is emitted. */
export type LabEvent =
  | ReadyEvent
  | CallEvent
  | ReloadEvent
  | ExamplesEvent
  | ErrorEvent
  | NoticeEvent
  | OutputEvent
  | FaultEvent
  | DrillEvent
  | AuditEvent
  | CourseEvent;

export interface ReadyEvent {
  event: "ready";
  kubeconfig: string;
  url: string;
  dashboard: string | null;
  hooks: HookSpec[];
  /** Since this process started. */
  ms: number;
}

export type Decision =
  "allowed" | "denied" | "patched" | "authenticated" | "rejected" | "no-opinion" | "converted" | "failed";

export interface CallEvent {
  event: "call";
  /** Counts from 1 in each run. */
  id: number;
  /** ISO 8601. */
  time: string;
  hook: string;
  kind: HookKind;
  path: string;
  /** CREATE and so on; the verb for authorization; AUTHENTICATE; CONVERT. */
  operation: string;
  resource?: string;
  namespace?: string;
  name?: string;
  user?: string;
  dryRun?: boolean;
  decision: Decision;
  message?: string;
  warnings?: string[];
  ms: number;
  version?: number;
  /** The HTTP status of the reply; 0 when none was sent. */
  status: number;
  /** The review as sent, redacted. */
  request: unknown;
  /** The reply, redacted: parsed when it is JSON, else its text. */
  reply: unknown;
  /** The decoded JSON Patch, redacted. */
  patch?: unknown[];
  /** Whether redaction changed the request, which makes a replay unreliable. */
  redacted?: boolean;
  /** What the apiserver will dislike about the reply. */
  problems?: { message: string; fix?: string }[];
  failure?: { message: string; stack?: string };
  /** The fault that met this call. */
  fault?: string;
}

/** The times of one save, each from `now()`. */
export interface Save {
  files: string[];
  version: number;
  savedAt: number;
  noticedAt: number;
  loadedAt: number;
}

/** New code answers and its hooks are in effect. */
export interface ReloadEvent {
  event: "reload";
  /** Which of the lab's backends was saved, counted from 0. */
  backend: number;
  files: string[];
  version: number;
  /** From the save until the watcher saw it. */
  noticeMs: number;
  /** From then until the new code could answer. */
  loadMs: number;
  /** From the save until the apiserver's first decision on an example, or the load where there is none. */
  ms: number;
  examples: ExampleResult[];
}

export interface ExampleResult {
  /** The file's name without its extension, with the object's name when the file holds several. */
  name: string;
  verdict: Verdict;
  message?: string;
  /** What a failed call probably means. */
  hint?: string;
  /** Whether verdict, message or patch differs from the last try. */
  changed: boolean;
  previous?: Verdict;
  /** From the save until this verdict. */
  ms: number;
}

/** The examples at start, and when one of their own files is saved. */
export interface ExamplesEvent {
  event: "examples";
  examples: ExampleResult[];
}

export interface ErrorEvent {
  event: "error";
  /** `load` is code that did not load, and holds until the next `reload` of the same backend. */
  during: "load" | "call" | "register" | "lab";
  backend?: number;
  message: string;
  fix?: string;
  file?: string;
  line?: number;
  column?: number;
  stack?: string;
}

export interface NoticeEvent {
  event: "notice";
  message: string;
}

/** One line that the user's code printed. */
export interface OutputEvent {
  event: "output";
  stream: "stdout" | "stderr";
  text: string;
}

export class EventStream {
  readonly #listeners = new Set<(event: LabEvent) => void>();
  readonly #filters = new Set<(event: LabEvent) => boolean>();

  emit(event: LabEvent): void {
    for (const isWithheld of this.#filters) if (isWithheld(event)) return;
    for (const listener of this.#listeners) listener(event);
  }

  /** Returns a function that unsubscribes. */
  subscribe(listener: (event: LabEvent) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Keeps matching events from every reader, until the returned function is called. */
  withhold(isWithheld: (event: LabEvent) => boolean): () => void {
    this.#filters.add(isWithheld);
    return () => this.#filters.delete(isWithheld);
  }
}
