import type { HookSpec } from "../authoring/hook-spec.js";
import type { CallEvent, ErrorEvent, LabEvent } from "../session/events.js";

// What the page and its server agree on. This file is bundled into the page, so it imports only types.

/** A call as the list shows it. The page asks for the rest when the call is opened. */
export type CallRow = Pick<
  CallEvent,
  | "id"
  | "time"
  | "hook"
  | "operation"
  | "resource"
  | "namespace"
  | "name"
  | "user"
  | "decision"
  | "message"
  | "ms"
  | "fault"
>;

/** An error that holds until a later save mends it, which a flood of other errors must not push out. */
export type BlockedEvent = Omit<ErrorEvent, "event"> & { event: "blocked" };

export type News = Exclude<LabEvent, CallEvent> | BlockedEvent;

export type KeptEvent = News & {
  /** Its place among all events of this run. */
  order: number;
  /** Milliseconds since the epoch. */
  at: number;
};

const KEPT: Partial<Record<KeptEvent["event"], number>> = {
  reload: 2000,
  // One for each backend, and one for registration.
  blocked: 4,
  output: 200,
  error: 20,
  notice: 5,
  drill: 200,
};

/** Adds an event to those of its kind. Of most kinds only the newest counts. */
export function keepEvent(kept: readonly KeptEvent[] = [], event: KeptEvent): KeptEvent[] {
  const isReplaced = (older: KeptEvent): boolean =>
    event.event === "blocked" && older.event === "blocked"
      ? older.backend === event.backend
      : event.event === "drill" &&
        event.step === "started" &&
        older.event === "drill" &&
        familyOf(older) === familyOf(event);
  return [...kept.filter((older) => !isReplaced(older)), event].slice(-(KEPT[event.event] ?? 1));
}

/** The last drill of each family is kept. */
export function familyOf({ name }: { name: string }): "matrix" | "mystery" | "scenario" {
  return name === "matrix" || name === "mystery" ? name : "scenario";
}

/** What happened after the page's cursor, as far as it is still kept. */
export interface Changes {
  cursor: number;
  calls: CallRow[];
  /** Calls with a smaller id are forgotten. */
  oldestCall: number;
  events: KeptEvent[];
}

export interface Update extends Changes {
  hooks: Pick<HookSpec, "name" | "kind" | "path">[];
}

/** Lets an open tab find this folder's next lab. The tab keeps it in memory only. */
export interface Pass {
  /** Says which key to answer with. It opens nothing, because it is sent to whoever holds the port. */
  ticket: string;
  /** AES-256, in hex. */
  key: string;
}

export interface Greeting {
  folder: string;
  context?: string;
  pass: Pass;
  /** Where the next lab may listen. */
  origins: string[];
}
