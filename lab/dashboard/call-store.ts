import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import type { CallEvent } from "../session/events.js";
import type { CallRow } from "./protocol.js";

export interface CallLimits {
  calls: number;
  /** Of compressed calls. */
  bytes: number;
}

const LIMITS: CallLimits = { calls: 10_000, bytes: 16 * 2 ** 20 };
// Calls resemble each other, so they compress well together. A batch of this size takes under a millisecond.
const BATCH_LENGTH = 256 * 1024;
const QUICKLY = { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } };
const LONGEST_MESSAGE_IN_ROW = 300;

interface Batch {
  /** One call a line, as JSON. Compressed once the batch is full. */
  content: string | Buffer;
  size: number;
}

interface KeptCall {
  order: number;
  row: CallRow;
  batch: Batch;
  line: number;
}

/** The newest calls: a row of each for the list, and the whole of it for when it is opened. */
export class CallStore {
  readonly #calls: KeptCall[] = [];
  #filling: Batch = { content: "", size: 0 };
  #bytes = 0;

  constructor(private readonly limits: CallLimits = LIMITS) {}

  get oldestId(): number {
    return this.#calls[0]?.row.id ?? 0;
  }

  add(call: CallEvent, order: number): void {
    const batch = this.#filling;
    this.#calls.push({ order, row: rowOf(call), batch, line: batch.size++ });
    batch.content += `${JSON.stringify(call)}\n`;
    if (batch.content.length >= BATCH_LENGTH) {
      batch.content = brotliCompressSync(batch.content, QUICKLY);
      this.#bytes += batch.content.length;
      this.#filling = { content: "", size: 0 };
    }
    while (this.#calls.length > this.limits.calls || this.#bytes > this.limits.bytes) {
      const { batch, line } = this.#calls.shift() as KeptCall;
      if (line === batch.size - 1) this.#bytes -= batch.content.length;
    }
  }

  rowsAfter(cursor: number): CallRow[] {
    return this.#calls
      .slice(this.#calls.findLastIndex(({ order }) => order <= cursor) + 1)
      .map(({ row }) => row);
  }

  find(id: number): CallEvent | undefined {
    const kept = this.#calls.findLast(({ row }) => row.id === id);
    if (!kept) return undefined;
    const { content } = kept.batch;
    const text = typeof content === "string" ? content : brotliDecompressSync(content).toString();
    return JSON.parse(text.split("\n")[kept.line] as string);
  }
}

export function shorten(text: string, length: number): string {
  // A plain slice would keep the whole text alive.
  return text.length > length ? `${Buffer.from(text.slice(0, length))}…` : text;
}

function rowOf(call: CallEvent): CallRow {
  const { id, time, hook, operation, resource, namespace, name, user, decision, ms, fault } = call;
  const message = call.message && shorten(call.message, LONGEST_MESSAGE_IN_ROW);
  return { id, time, hook, operation, resource, namespace, name, user, decision, message, ms, fault };
}
