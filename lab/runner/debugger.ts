import type { LabEvent } from "../session/events.js";
import type { WorkerProcess } from "./worker-process.js";

/** The longest that the apiserver allows a hook, and so the longest stay at a breakpoint. */
export const DEBUG_TIMEOUT_SECONDS = 30;

/** Hands one debugging port from each serving process to the next. */
export class DebuggerPort {
  #holder: Promise<unknown> = Promise.resolve();
  #announced = false;

  constructor(
    private port: number,
    private readonly emit: (event: LabEvent) => void,
  ) {}

  /** The port moves once the process that holds it has ended. */
  moveTo(worker: WorkerProcess): void {
    this.#holder = this.#holder.then(() => {
      void worker.next("inspecting").then(({ url }) => this.#announce(url));
      worker.send({ type: "inspect", port: this.port });
      return worker.ended;
    });
  }

  #announce(url: string | undefined): void {
    if (!url) {
      const message = `The debugger cannot listen on 127.0.0.1:${this.port}.`;
      this.emit({
        event: "error",
        during: "lab",
        message,
        fix: "Choose a free port, such as --inspect=9230.",
      });
    } else if (!this.#announced) {
      this.#announced = true;
      this.port = Number(new URL(url).port);
      const message = `Attach a debugger to 127.0.0.1:${this.port}. A call waits ${DEBUG_TIMEOUT_SECONDS} s at a breakpoint.`;
      this.emit({ event: "notice", message });
    }
  }
}
