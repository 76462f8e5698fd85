/** Clean-up steps that run once, the last added first. A step that fails does not stop the others. */
export class Teardown {
  readonly #steps: (() => unknown)[] = [];
  #running?: Promise<void>;

  add(step: () => unknown): void {
    if (this.#running) void this.#running.then(step, step);
    else this.#steps.push(step);
  }

  /** Rejects with the first failure, after all steps have run. */
  run(): Promise<void> {
    this.#running ??= this.#runSteps();
    return this.#running;
  }

  async #runSteps(): Promise<void> {
    const failures: unknown[] = [];
    for (const step of this.#steps.toReversed()) {
      await Promise.resolve()
        .then(step)
        .catch((error) => failures.push(error));
    }
    if (failures.length > 0) throw failures[0];
  }
}
