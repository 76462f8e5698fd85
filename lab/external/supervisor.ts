import { millisecondsToAnswer } from "../runner/deadline.js";
import type { LoadProblem } from "../runner/protocol.js";
import type { BackendContext, Call, Reply } from "../server/backend.js";
import { within } from "../system/within.js";
import { describeConnectionError } from "./endpoint.js";
import { Program, type ProgramSettings } from "./program.js";
import { unanswered } from "./unanswered.js";

// Calls in flight get this long to finish on the old program. Any left are sent again to the new one.
const DRAIN_MS = 1000;
// A dropped connection is heard of before the exit that caused it.
const EXIT_NEWS_MS = 200;
// With its port closed it is on its way out, and a busy machine is no reason to lose its last words.
const EXIT_MS = 5000;

/** Keeps one run of the program going, and holds calls while there is none. */
export class Supervisor {
  #program?: Program;
  #hasCrashed = false;
  #closed = false;
  readonly #inFlight = new Set<Promise<unknown>>();

  constructor(
    private readonly settings: ProgramSettings,
    private readonly context: BackendContext,
  ) {}

  /** Resolves when the new run listens, with its problem, or with `superseded` after a later restart. */
  async restart(): Promise<LoadProblem | "superseded" | undefined> {
    const program = this.#launch();
    const problem = await program.started;
    if (program !== this.#program || this.#closed) return "superseded";
    if (problem) await program.stop();
    return problem;
  }

  async call(call: Call, path: string): Promise<Reply> {
    const fail = (message: string): Reply => unanswered(call, message, this.context.failOpen);
    const deadline = performance.now() + millisecondsToAnswer(call.hook);
    while (!this.#closed) {
      const program = this.#hasCrashed || !this.#program ? this.#launch() : this.#program;
      const stillStarting = { message: "The program was still starting when the hook's timeout ran out" };
      const problem = await within(deadline - performance.now(), program.started, stillStarting);
      if (program !== this.#program && problem !== stillStarting) continue;
      if (problem || !program.endpoint) return fail((problem ?? stillStarting).message);

      const sentAt = performance.now();
      const reply = program.endpoint.forward(call, path);
      this.#inFlight.add(reply);
      try {
        return await reply;
      } catch (error) {
        if (call.signal.aborted) return fail("The program had not answered when the apiserver hung up");
        if (program !== this.#program) continue;
        const death =
          (await within(EXIT_NEWS_MS, program.died, undefined)) ??
          ((await program.endpoint.probe()) === "closed"
            ? await within(Math.min(EXIT_MS, deadline - performance.now()), program.died, undefined)
            : undefined);
        const { line, at = 0 } = program.lastException ?? {};
        const why = at > sentAt ? line : describeConnectionError(error);
        return fail(death?.message ?? `The program dropped the call: ${why}`);
      } finally {
        this.#inFlight.delete(reply);
      }
    }
    return fail("The lab is stopping");
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#program?.stop();
  }

  #launch(): Program {
    const previous = this.#program;
    const drained = within(DRAIN_MS, Promise.allSettled(this.#inFlight), []);
    const program = new Program(
      this.settings,
      this.context.emit,
      drained.then(() => previous?.stop()),
    );
    this.#program = program;
    this.#hasCrashed = false;
    if (this.#closed) void program.stop();
    void this.#watchOver(program);
    return program;
  }

  /** A program that served and then died is started again by the next call. One that never served is not. */
  async #watchOver(program: Program): Promise<void> {
    if (await program.started) return;
    const problem = await program.died;
    if (program !== this.#program) return;
    this.#hasCrashed = true;
    this.context.emit({
      event: "error",
      during: "call",
      ...problem,
      fix: "The next call or save starts it again.",
    });
  }
}
