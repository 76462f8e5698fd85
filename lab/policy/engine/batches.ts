import { setImmediate as nextTurn } from "node:timers/promises";
import type { Finding } from "../model.js";
import type { Subject } from "../review.js";
import type { Group } from "./driver.js";
import type { Engine, Job } from "./engine.js";
import { RegoError } from "./opa-errors.js";

// Large enough to hide the cost of a request, and small enough to fit a socket's buffer in one write.
const BATCH_BYTES = 48 * 1024;
// Keeps OPA's cores busy while the next batch is read, and bounds the memory of both sides.
const IN_FLIGHT = 12;

export interface BatchListener<Label> {
  found(label: Label, findings: Finding[]): void;
  /** The policies could not decide this subject. The others go on. */
  failed(label: Label, error: unknown): void;
}

/** Streams any number of subjects through an engine. Results come in no fixed order. */
export class Batches<Label> {
  #waiting: { label: Label; job: Job }[] = [];
  #bytes = 0;
  readonly #running = new Set<Promise<void>>();
  #failure: unknown;

  constructor(
    readonly engine: Engine,
    readonly listener: BatchListener<Label>,
  ) {}

  /** Returns true when a batch is full: await `send` before adding more. */
  add(label: Label, subject: Subject, among?: readonly Group[]): boolean {
    try {
      const job = this.engine.prepare(subject, among);
      if (job) this.#waiting.push({ label, job });
      this.#bytes += job?.json.length ?? 0;
    } catch (error) {
      this.listener.failed(label, error);
    }
    return this.#bytes >= BATCH_BYTES;
  }

  async send(): Promise<void> {
    const running: Promise<void> = this.#run(this.#waiting)
      .catch((error) => {
        this.#failure ??= error;
      })
      .finally(() => this.#running.delete(running));
    this.#running.add(running);
    this.#waiting = [];
    this.#bytes = 0;
    await (this.#running.size >= IN_FLIGHT ? Promise.race(this.#running) : nextTurn());
    if (this.#failure) throw this.#failure;
  }

  /** Waits for every result. Throws when OPA did not start or stopped. */
  async finish(): Promise<void> {
    await this.send();
    await Promise.all(this.#running);
    if (this.#failure) throw this.#failure;
  }

  async #run(batch: { label: Label; job: Job }[]): Promise<void> {
    await this.engine.server;
    if (batch.length === 0) return;
    try {
      const findings = await this.engine.run(batch.map(({ job }) => job));
      for (const [at, { label }] of batch.entries()) this.listener.found(label, findings[at] ?? []);
    } catch (error) {
      if (!(error instanceof RegoError)) throw error;
      // One object can make a rule fail, which fails its whole batch. Halving finds which.
      if (batch.length === 1 && batch[0]) return this.listener.failed(batch[0].label, error);
      await this.#run(batch.slice(0, batch.length >> 1));
      await this.#run(batch.slice(batch.length >> 1));
    }
  }
}
