import type { Call } from "../server/backend.js";
import type { Failure, Report } from "./protocol.js";
import type { WorkerProcess } from "./worker-process.js";

/** A call that has no reply yet. It may move from one process to another. */
export interface PendingCall {
  id: number;
  call: Call;
  /** How many processes ended under it with no call to blame. */
  losses: number;
  queue?: CallQueue;
  answer(body: string, failure?: Failure): void;
  fail(failure: Failure): void;
}

export interface QueueListener {
  /** The process has ended, or is being ended. `culprit` is the call whose code ran last. */
  lost(how: string, culprit: PendingCall | undefined, others: PendingCall[]): void;
  /** The process has not turned its event loop for a while, and other calls wait behind `culprit`. */
  blocked(culprit: PendingCall | undefined): void;
  stray(failure: Failure): void;
}

// A process counts as blocked after two silent checks. The second waits for the answer to a ping.
const CHECK_INTERVAL_MS = 250;

/** The calls in flight in one process, and a watch on whether that process still responds. */
export class CallQueue {
  readonly calls = new Map<number, PendingCall>();
  #running?: number;
  #silentChecks = 0;
  #checks?: NodeJS.Timeout;
  #retired = false;

  /** `patient` is for a debugger, where a silent process is one at a breakpoint. */
  constructor(
    readonly worker: WorkerProcess,
    private readonly listener: QueueListener,
    private readonly patient: boolean,
  ) {
    worker.on("report", (report) => this.#receive(report));
    void worker.ended.then((how) => {
      clearInterval(this.#checks);
      const culprit = this.#culprit;
      listener.lost(how, culprit, this.takeAllBut(culprit));
    });
  }

  add(pending: PendingCall): void {
    pending.queue = this;
    this.calls.set(pending.id, pending);
    this.worker.sendCall(pending.id, pending.call.hook.path, pending.call.body);
    if (!this.patient) this.#checks ??= setInterval(() => this.#check(), CHECK_INTERVAL_MS);
  }

  remove(pending: PendingCall): void {
    pending.queue = undefined;
    this.calls.delete(pending.id);
    if (this.#retired) this.retire();
  }

  takeAllBut(kept: PendingCall | undefined): PendingCall[] {
    const others = [...this.calls.values()].filter((pending) => pending !== kept);
    for (const pending of others) this.remove(pending);
    return others;
  }

  /** Ends the process once its calls are answered. */
  retire(): void {
    this.#retired = true;
    if (this.calls.size === 0) void this.worker.stop();
  }

  get isBlocked(): boolean {
    return this.#silentChecks >= 2;
  }

  get #culprit(): PendingCall | undefined {
    return this.calls.get(this.#running ?? -1);
  }

  #receive(report: Report): void {
    this.#silentChecks = 0;
    if (report.type === "running") this.#running = report.id;
    else if (report.type === "answered") this.calls.get(report.id)?.answer(report.body, report.failure);
    else if (report.type === "stray") {
      const owner = this.calls.get(report.id ?? -1);
      if (owner) owner.fail(report.failure);
      else this.listener.stray(report.failure);
    } else if (report.type === "pong" && this.calls.size === 0) {
      clearInterval(this.#checks);
      this.#checks = undefined;
    }
  }

  #check(): void {
    this.#silentChecks += 1;
    if (this.#silentChecks === 1) this.worker.send({ type: "ping" });
    // A call that computes for long is left alone while it holds up no other.
    else if (!this.#culprit || this.calls.size > 1) this.listener.blocked(this.#culprit);
  }
}
