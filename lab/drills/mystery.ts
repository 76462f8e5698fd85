import { randomInt } from "node:crypto";
import { isAdmissionSpec } from "../authoring/hook-spec.js";
import { chance } from "../faults/chance.js";
import { expectedOutcome } from "../faults/forecast.js";
import type { Claim, Injector } from "../faults/injector.js";
import { override } from "../faults/registration.js";
import { findObstacle, missingHook } from "../faults/request.js";
import { FAULTS, type Fault, faultNamed } from "../faults/table.js";
import type { LabEvent } from "../session/events.js";
import type { Lab } from "../session/lab.js";
import { deferred } from "../system/deferred.js";
import { Teardown } from "../system/teardown.js";
import type { MysteryAnswer, MysteryStart } from "./report.js";

/** A hidden fault, from its injection until it is answered or cleared. */
export class Mystery implements Claim {
  readonly by = "mystery";
  readonly #fault: Fault;
  readonly #teardown = new Teardown();
  readonly #setUp = deferred();
  #startedAt = 0;
  #guesses = 0;

  constructor(
    private readonly injector: Injector,
    private readonly seed: number = randomInt(1_000_000),
  ) {
    const candidates = FAULTS.filter((fault) => canBeSeen(fault, injector));
    const fault = candidates[Math.floor(chance(seed, 0) * candidates.length)];
    if (!fault) throw missingHook([]);
    this.#fault = fault;
  }

  async start(): Promise<MysteryStart> {
    const { injector, seed } = this;
    const { lab } = injector;
    this.#teardown.add(await injector.take(this));
    this.#teardown.add(lab.events.withhold((event) => givesAway(event, lab)));
    try {
      // Under Ignore most faults would look alike: kubectl would show no error at all.
      this.#teardown.add(await override(lab, { failurePolicy: "Fail" }));
      this.#teardown.add(() => injector.clear());
      await injector.inject({ name: this.#fault.name }, { claim: this });
    } catch (error) {
      await this.#teardown.run();
      throw error;
    } finally {
      this.#setUp.resolve();
    }
    this.#startedAt = performance.now();
    lab.events.emit({ event: "drill", name: "mystery", step: "started" });
    return { seed, url: lab.url, example: lab.workspace.exampleFolders[0] };
  }

  /** With no guess, it gives up. A wrong guess leaves the mystery open. */
  async answer(guess?: string): Promise<MysteryAnswer> {
    const guessed = guess === undefined ? undefined : faultNamed(guess);
    await this.#setUp.promise;
    if (guessed) this.#guesses++;
    const correct = guessed === this.#fault;
    const ms = Math.round(performance.now() - this.#startedAt);
    const answer: MysteryAnswer = { correct, ms, guesses: this.#guesses, seed: this.seed };
    // The hint is about the guess, so it tells nothing of the answer.
    if (guessed && !correct) answer.hint = `To recognise ${guessed.name}: ${guessed.tell}`;
    else {
      await this.#teardown.run();
      answer.fault = this.#fault;
    }
    this.injector.lab.events.emit({ event: "drill", name: "mystery", step: "answered", answer });
    return answer;
  }

  async interrupt(): Promise<void> {
    await this.#setUp.promise;
    await this.#teardown.run();
    const message = "It was cleared without an answer.";
    this.injector.lab.events.emit({ event: "drill", name: "mystery", step: "stopped", message });
  }
}

function canBeSeen(fault: Fault, { site, lab }: Injector): boolean {
  if (findObstacle(fault, site)) return false;
  return site.hooks.some(
    (hook) =>
      fault.kinds.includes(hook.kind) &&
      (!isAdmissionSpec(hook) ||
        expectedOutcome(fault, { ...hook, failurePolicy: "Fail" }, lab) !== "unaffected"),
  );
}

/** A call shows the spoilt reply, and even that calls arrive rules out half of the faults. */
function givesAway(event: LabEvent, lab: Lab): boolean {
  switch (event.event) {
    case "call":
    case "examples":
    case "notice":
    case "output":
      return true;
    case "error":
      return event.during === "call";
    case "reload":
      if (event.examples.length === 0) return false;
      lab.events.emit({ ...event, examples: [], ms: event.noticeMs + event.loadMs });
      return true;
    default:
      return false;
  }
}
