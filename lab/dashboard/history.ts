import type { CallEvent, EventStream, LabEvent } from "../session/events.js";
import { type CallRow, type Changes, type KeptEvent, keepEvent } from "./protocol.js";

export interface HistoryLimits {
  calls: number;
  bytes: number;
}

// Room for 10,000 calls about ordinary Pods, which is also what one file of the call log holds.
const LIMITS: HistoryLimits = { calls: 10_000, bytes: 64 * 2 ** 20 };
const LONGEST_TEXT_IN_ROW = 300;
const LONGEST_OUTPUT_LINE = 2000;

interface KeptCall {
  order: number;
  /** JSON outside the heap: the collector's pauses, which delay decisions, grow with what it must walk. */
  whole: Buffer;
  row: CallRow;
}

/** The recent past of an event stream, in bounded memory. Tabs read it at their own pace. */
export class History {
  readonly #calls: KeptCall[] = [];
  readonly #events = new Map<KeptEvent["event"], KeptEvent[]>();
  #bytes = 0;
  #cursor = 0;

  constructor(
    events: EventStream,
    private readonly limits: HistoryLimits = LIMITS,
  ) {
    events.subscribe((event) => this.#record(event));
  }

  get cursor(): number {
    return this.#cursor;
  }

  since(cursor: number): Changes {
    const isNew = ({ order }: { order: number }): boolean => order > cursor;
    return {
      cursor: this.#cursor,
      calls: this.#calls.slice(this.#calls.findLastIndex((call) => !isNew(call)) + 1).map(({ row }) => row),
      oldestCall: this.#calls[0]?.row.id ?? 0,
      events: [...this.#events.values()].flatMap((events) => events.filter(isNew)),
    };
  }

  findCall(id: number): CallEvent | undefined {
    const kept = this.#calls.findLast(({ row }) => row.id === id);
    return kept && JSON.parse(kept.whole.toString());
  }

  #record(event: LabEvent): void {
    if (event.event === "call") this.#keepCall(event);
    else if (event.event === "reload") {
      this.#keep({ ...event, examples: event.examples.filter(({ changed }) => changed).slice(0, 10) });
      this.#keep({ event: "examples", examples: event.examples });
    } else if (event.event === "error" && (event.during === "load" || event.during === "register")) {
      this.#keep({ ...event, event: "blocked" });
    } else if (event.event === "output") {
      this.#keep({ ...event, text: shorten(event.text, LONGEST_OUTPUT_LINE) });
    } else this.#keep(event);
  }

  #keep<Event extends Pick<KeptEvent, "event">>(event: Event): void {
    const kept = { ...event, order: ++this.#cursor, at: Date.now() } as KeptEvent;
    this.#events.set(kept.event, keepEvent(this.#events.get(kept.event), kept));
  }

  #keepCall(call: CallEvent): void {
    const whole = Buffer.from(JSON.stringify(call));
    this.#calls.push({ order: ++this.#cursor, whole, row: rowOf(call) });
    this.#bytes += whole.length;
    while (this.#calls.length > this.limits.calls || this.#bytes > this.limits.bytes) {
      this.#bytes -= this.#calls.shift()?.whole.length ?? 0;
    }
  }
}

function rowOf(call: CallEvent): CallRow {
  const { id, time, hook, operation, resource, namespace, name, user, dryRun, decision, ms, fault } = call;
  const message = call.message && shorten(call.message, LONGEST_TEXT_IN_ROW);
  return { id, time, hook, operation, resource, namespace, name, user, dryRun, decision, message, ms, fault };
}

function shorten(text: string, length: number): string {
  // A plain slice would keep the whole text alive.
  return text.length > length ? `${Buffer.from(text.slice(0, length))}…` : text;
}
