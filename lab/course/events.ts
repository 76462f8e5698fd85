/** Why a check did not pass. */
export interface Shortfall {
  /** What went to the apiserver, in words. Absent when the check stopped before it sent anything. */
  sent?: string;
  expected: string;
  happened: string;
  /** A command that sends the same again. */
  retry?: string;
}

export interface CheckResult {
  exercise: string;
  outcome: "passed" | "failed" | "skipped";
  /** What held, in order. A check stops at its first shortfall. */
  steps: string[];
  shortfall?: Shortfall;
  /** Why it was skipped, and how to get the missing program. */
  reason?: string;
  /** From the save, or from the start of a check that no save caused. */
  ms: number;
}

export interface ExerciseSummary {
  /** Its folder, such as `03-envelope`. */
  name: string;
  title: string;
  stage: string;
  /** `unavailable`: it needs a program that this machine lacks. */
  state: "todo" | "done" | "unavailable";
}

export interface CourseState {
  exercises: ExerciseSummary[];
  /** The name of the open exercise. */
  current: string;
  /** Its page, and the hints asked for so far, in Markdown. */
  page: string;
  hints: string[];
  /** Absent until its first check has ended. */
  result?: CheckResult;
}

/** An exercise was opened or checked, or a hint was asked for. Each event holds the whole state. */
export interface CourseEvent extends CourseState {
  event: "course";
  cause: "opened" | "checked" | "hint";
}
