import type { Lab } from "../session/lab.js";
import { LabError } from "../system/errors.js";
import type { CheckResult, CourseState } from "./events.js";

/** The side of `hooklab learn` that other terminals and the dashboard reach. */
export interface RunningCourse {
  state(): CourseState | null;
  /** Opens the exercise if it is not the open one, and checks it. */
  check(name?: string): Promise<CheckResult>;
  /** Reveals one more hint, and gives all so far. */
  hint(name?: string): string[];
  /** Gives the folder that holds a copy of the learner's work, if there was any. */
  reset(name?: string): Promise<string | undefined>;
}

export type CourseMethods = {
  /** `null` in a lab that `hooklab learn` did not start. */
  course(params: object): Promise<CourseState | null>;
  courseCheck(params: { name?: string }): Promise<CheckResult>;
  courseHint(params: { name?: string }): Promise<string[]>;
  courseReset(params: { name?: string }): Promise<{ backup?: string }>;
};

export const runningCourses = new WeakMap<Lab, RunningCourse>();

export function courseMethods(lab: Lab): CourseMethods {
  const running = (): RunningCourse => {
    const course = runningCourses.get(lab);
    if (course) return course;
    throw new LabError(
      "The lab in this folder is not running the course.",
      "Stop it, and run `hooklab learn`.",
    );
  };
  return {
    course: async () => runningCourses.get(lab)?.state() ?? null,
    courseCheck: async ({ name }) => running().check(name),
    courseHint: async ({ name }) => running().hint(name),
    courseReset: async ({ name }) => ({ backup: await running().reset(name) }),
  };
}
