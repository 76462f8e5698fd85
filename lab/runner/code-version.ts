import { failureReview } from "../authoring/answer.js";
import type { HookSpec } from "../authoring/hook-spec.js";
import type { Call, Reply } from "../server/backend.js";
import { CallQueue, type PendingCall } from "./call-queue.js";
import { millisecondsToAnswer, timeoutSecondsOf } from "./deadline.js";
import type { Graph } from "./graph.js";
import type { Failure } from "./protocol.js";
import type { WorkerProcess } from "./worker-process.js";

export interface VersionHost {
  failOpen: boolean;
  /** Whether a debugger may hold the process. */
  patient: boolean;
  /** A process, not yet loaded, that holds this graph. */
  workerFor(graph: Graph): WorkerProcess;
  /** A new process has taken over from one that hung or ended. */
  restarted(worker: WorkerProcess): void;
  complain(failure: Failure): void;
}

// Each process that is stuck in a loop takes a core.
const MOST_BLOCKED_PROCESSES = 2;
const MOST_LOSSES = 2;

/** One version of the user's code. It outlives any process: one that hangs or ends is replaced. */
export class CodeVersion {
  #current?: CallQueue;
  #latest: WorkerProcess;
  #restarting = false;
  #retired = false;
  #lastId = 0;
  readonly #blocked = new Set<CallQueue>();
  readonly #waiting = new Set<PendingCall>();

  constructor(
    readonly number: number,
    readonly hooks: readonly HookSpec[],
    worker: WorkerProcess,
    private readonly host: VersionHost,
  ) {
    this.#latest = worker;
    this.#adopt(worker);
  }

  /** The process that serves it, or served it last. */
  get worker(): WorkerProcess {
    return this.#latest;
  }

  serves(hook: HookSpec): boolean {
    return this.hooks.some(({ path }) => path === hook.path);
  }

  call(call: Call): Promise<Reply> {
    return new Promise((resolve) => {
      const seconds = timeoutSecondsOf(call.hook);
      const overrun = (): void =>
        pending.fail({ message: describeOverrun(seconds, pending.queue?.isBlocked) });
      const timer = setTimeout(overrun, millisecondsToAnswer(call.hook));
      const pending: PendingCall = {
        id: ++this.#lastId,
        call,
        losses: 0,
        answer: (body, failure) => {
          clearTimeout(timer);
          this.#waiting.delete(pending);
          pending.queue?.remove(pending);
          resolve({ status: 200, body, version: this.number, failure });
        },
        fail: (failure) => {
          const review = failureReview(call.hook, call.review, failure.message, {
            failOpen: this.host.failOpen,
          });
          pending.answer(JSON.stringify(review), failure);
        },
      };
      if (this.serves(call.hook)) this.#dispatch(pending);
      else pending.fail({ message: `the code no longer has a hook at ${call.hook.path}` });
    });
  }

  /** Ends its process once the calls in flight are answered. */
  retire(): void {
    this.#retired = true;
    this.#current?.retire();
  }

  /** Fails what is in flight, so that the end of its processes starts no others. */
  abandon(): void {
    this.#retired = true;
    const queues = [this.#current ?? [], ...this.#blocked].flat();
    for (const pending of [...this.#waiting, ...queues.flatMap((queue) => [...queue.calls.values()])]) {
      pending.fail({ message: "the lab is stopping" });
    }
  }

  #dispatch(pending: PendingCall): void {
    if (this.#current) this.#current.add(pending);
    else {
      this.#waiting.add(pending);
      if (!this.#restarting) void this.#restart();
    }
  }

  async #restart(): Promise<void> {
    this.#restarting = true;
    const worker = this.host.workerFor(this.#latest.graph);
    const result = await worker.load();
    this.#restarting = false;
    const waiting = [...this.#waiting];
    this.#waiting.clear();
    if ("problem" in result) {
      void worker.stop();
      const message = `the code could not be started again: ${result.problem.message}`;
      for (const pending of waiting) pending.fail({ message, stack: result.problem.stack });
      return;
    }
    this.#latest = worker;
    const queue = this.#adopt(worker);
    for (const pending of waiting) queue.add(pending);
    if (this.#retired) queue.retire();
    else this.host.restarted(worker);
  }

  #adopt(worker: WorkerProcess): CallQueue {
    const queue: CallQueue = new CallQueue(
      worker,
      {
        lost: (how, culprit, others) => this.#lose(queue, how, culprit, others),
        blocked: (culprit) => this.#sideline(queue, culprit),
        stray: ({ message, stack }) =>
          this.host.complain({ message: `Nothing caught this error: ${message}`, stack }),
      },
      this.host.patient,
    );
    this.#current = queue;
    return queue;
  }

  #lose(queue: CallQueue, how: string, culprit: PendingCall | undefined, others: PendingCall[]): void {
    this.#blocked.delete(queue);
    if (this.#current === queue) {
      this.#current = undefined;
      if (!culprit && !this.#retired) {
        this.host.complain({ message: `The handler's process ${how}. The next call starts it again.` });
      }
    }
    const failure = { message: `the handler's process ${how} before it answered` };
    culprit?.fail(failure);
    for (const pending of others) {
      if (!culprit && ++pending.losses > MOST_LOSSES) pending.fail(failure);
      else this.#dispatch(pending);
    }
  }

  /** Leaves a blocked process to the call that blocks it, which may only be slow, and moves the others. */
  #sideline(queue: CallQueue, culprit: PendingCall | undefined): void {
    if (this.#current === queue) this.#current = undefined;
    queue.retire();
    for (const pending of queue.takeAllBut(culprit)) this.#dispatch(pending);
    this.#blocked.add(queue);
    const [oldest] = this.#blocked;
    if (!oldest || this.#blocked.size <= MOST_BLOCKED_PROCESSES) return;
    this.#blocked.delete(oldest);
    for (const pending of [...oldest.calls.values()]) {
      pending.fail({
        message: "the handler kept its process busy while other calls waited; look for an endless loop",
      });
    }
  }
}

function describeOverrun(seconds: number, isBlocked = false): string {
  const advice = isBlocked
    ? "look for an endless loop"
    : "look for a slow request or a promise that never settles";
  return `the handler did not answer within the hook's timeout of ${seconds} s; ${advice}`;
}
