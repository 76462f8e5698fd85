import type { EventStream, LabEvent } from "../session/events.js";
import { CallStore, shorten } from "./call-store.js";
import { type Changes, type KeptEvent, keepEvent, type News } from "./protocol.js";

const LONGEST_OUTPUT_LINE = 2000;
const MOST_EXAMPLES_PER_SAVE = 10;

/** The recent past of an event stream, in bounded memory. Tabs read it at their own pace. */
export class History {
  readonly #events = new Map<KeptEvent["event"], KeptEvent[]>();
  #cursor = 0;

  constructor(
    events: EventStream,
    readonly calls: CallStore = new CallStore(),
  ) {
    events.subscribe((event) => this.#record(event));
  }

  get cursor(): number {
    return this.#cursor;
  }

  since(cursor: number): Changes {
    return {
      cursor: this.#cursor,
      calls: this.calls.rowsAfter(cursor),
      oldestCall: this.calls.oldestId,
      events: [...this.#events.values()].flatMap((events) => events.filter(({ order }) => order > cursor)),
    };
  }

  #record(event: LabEvent): void {
    if (event.event === "call") this.calls.add(event, ++this.#cursor);
    else if (event.event === "reload") {
      const changed = event.examples.filter((example) => example.changed);
      this.#keep({ ...event, examples: changed.slice(0, MOST_EXAMPLES_PER_SAVE) });
      this.#keep({ event: "examples", examples: event.examples });
    } else if (event.event === "error" && (event.during === "load" || event.during === "register")) {
      this.#keep({ ...event, event: "blocked" });
    } else if (event.event === "output") {
      this.#keep({ ...event, text: shorten(event.text, LONGEST_OUTPUT_LINE) });
    } else this.#keep(event);
  }

  #keep(event: News): void {
    const kept = { ...event, order: ++this.#cursor, at: Date.now() };
    this.#events.set(kept.event, keepEvent(this.#events.get(kept.event), kept));
  }
}
