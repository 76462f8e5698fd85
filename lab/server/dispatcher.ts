import type { ServerResponse } from "node:http";
import { isNestedDeeperThan, NESTING_LIMIT } from "../authoring/json.js";
import { describeCall } from "../calls/describe.js";
import { rememberSecrets } from "../calls/secrets.js";
import { PROBE_MANAGER } from "../cluster/apply.js";
import type { CallEvent, EventStream } from "../session/events.js";
import { describeError } from "../system/errors.js";
import type { Call, Reply } from "./backend.js";

/** One call, as interceptors see it. */
export interface Exchange {
  call: Call;
  /** For answering on the wire directly. Give `undefined` as the reply then. */
  response: ServerResponse;
  /** Whether the lab itself caused the call. It then stays out of the call log. */
  isProbe: boolean;
  /** Set by an interceptor: the name of the fault that met the call. */
  fault?: string;
}

export type Interceptor = (
  exchange: Exchange,
  next: () => Promise<Reply | undefined>,
) => Promise<Reply | undefined>;

export interface TracedCall {
  call: Call;
  reply: Reply;
  description: ReturnType<typeof describeCall>;
}

export interface Trace {
  matches(call: Call): boolean;
  /** Keeps the matching calls out of the call log. */
  quiet: boolean;
}

const NO_REPLY: Reply = { status: 0, body: "" };

/** The way of one call in the lab: through the interceptors to the backend, then into the event stream. */
export class Dispatcher {
  readonly #interceptors = new Set<Interceptor>();
  readonly #traces = new Set<Trace & { calls: TracedCall[] }>();
  #count = 0;

  constructor(
    private readonly events: EventStream,
    private readonly callBackend: (call: Call) => Promise<Reply>,
  ) {}

  /** Puts an interceptor in front of the backend, until the returned function is called. */
  intercept(interceptor: Interceptor): () => void {
    this.#interceptors.add(interceptor);
    return () => this.#interceptors.delete(interceptor);
  }

  /** Runs `action`, and gives the calls that matched meanwhile in the order of their replies. */
  async trace<T>(trace: Trace, action: () => Promise<T>): Promise<{ result: T; calls: TracedCall[] }> {
    const active = { ...trace, calls: [] };
    this.#traces.add(active);
    try {
      return { result: await action(), calls: active.calls };
    } finally {
      this.#traces.delete(active);
    }
  }

  async answer(call: Call, response: ServerResponse): Promise<Reply | undefined> {
    if (isNestedDeeperThan(call.review, NESTING_LIMIT)) {
      const message = `The review is nested more than ${NESTING_LIMIT} levels deep.`;
      throw Object.assign(new Error(message), { statusCode: 400 });
    }
    const time = new Date().toISOString();
    const startedAt = performance.now();
    // Now, because the handler may print a secret before it replies.
    rememberSecrets(call.review);
    const traces = [...this.#traces].filter((trace) => trace.matches(call));
    const exchange: Exchange = {
      call,
      response,
      isProbe: isProbe(call) || traces.some(({ quiet }) => quiet),
    };
    const reply = await this.#pass(exchange, [...this.#interceptors]).catch(failedReply);
    const ms = Math.round((performance.now() - startedAt) * 100) / 100;

    if (exchange.isProbe && traces.length === 0) return reply;
    const description = describeCall(call, reply ?? NO_REPLY);
    for (const trace of traces) trace.calls.push({ call, reply: reply ?? NO_REPLY, description });
    if (!exchange.isProbe) {
      const event: CallEvent = {
        event: "call",
        id: ++this.#count,
        time,
        ...description,
        ms,
        fault: exchange.fault,
      };
      this.events.emit(event);
    }
    return reply;
  }

  #pass(exchange: Exchange, [first, ...rest]: Interceptor[]): Promise<Reply | undefined> {
    return first ? first(exchange, () => this.#pass(exchange, rest)) : this.callBackend(exchange.call);
  }
}

export function fieldManagerOf({ review }: Call): unknown {
  return (review.request?.options as { fieldManager?: unknown } | null | undefined)?.fieldManager;
}

/** Probes through the apiserver carry the mark as their field manager, direct ones in their uid. */
function isProbe(call: Call): boolean {
  const marks = [
    fieldManagerOf(call),
    call.review.request?.uid,
    (call.review.metadata as { uid?: unknown })?.uid,
  ];
  return marks.some((mark) => typeof mark === "string" && mark.startsWith(PROBE_MANAGER));
}

function failedReply(error: unknown): Reply {
  const { message } = describeError(error);
  return {
    status: 500,
    body: message,
    headers: { "content-type": "text/plain; charset=utf-8" },
    failure: { message },
  };
}
