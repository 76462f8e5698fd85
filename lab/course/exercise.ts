import type { Hook } from "../authoring/hooks.js";
import type { KubeObject } from "../cluster/objects.js";
import type { BackendFactory } from "../server/backend.js";
import type { Lab } from "../session/lab.js";
import type { Teardown } from "../system/teardown.js";
import type { Examiner } from "./checking/examiner.js";

/** Where an exercise is open. */
export interface Place {
  lab: Lab;
  /** A file in the learner's folder for this exercise. */
  path(file?: string): string;
  /** Runs when the exercise is left. In a check, it runs when that check ends. */
  teardown: Teardown;
}

/** The learner's code, which the lab serves and reloads. */
export interface Code {
  /** A check waits until the last save of this file has loaded. */
  file: string;
  serve(place: Place): BackendFactory | Promise<BackendFactory>;
}

/** A wrong answer that the check must see through. */
export interface Cheat {
  /** Changes to the solution: the file, a text in it, and what replaces that text. */
  edits: [file: string, from: string | RegExp, to: string][];
  /** Matches the shortfall, so that a cheat cannot fail by accident. */
  fails: RegExp;
}

/** What `exercises/NAME/check.ts` exports. Opening it goes from `objects` down to `prepare`. */
export interface Exercise<Prepared = undefined> {
  /** Stored before any hook could object. */
  objects?: KubeObject[];
  code?: Code;
  /** Hooks that the course serves, after the learner's. */
  given?: Hook[];
  prepare?(place: Place): Promise<Prepared>;
  check(exam: Examiner, prepared: Prepared): Promise<void>;
  /** The work is done with kubectl, so the check also repeats by itself. */
  followsCluster?: boolean;
  /** Matches the starter's shortfall. */
  starterFails: RegExp;
  cheats: Record<string, Cheat>;
}

export function exercise<Prepared = undefined>(definition: Exercise<Prepared>): Exercise<Prepared> {
  return definition;
}

export function cheat(fails: RegExp, ...edits: Cheat["edits"]): Cheat {
  return { fails, edits };
}
