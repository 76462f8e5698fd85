import { readFileSync } from "node:fs";
import { join } from "node:path";
import { distance } from "fastest-levenshtein";
import { globSync } from "tinyglobby";
import { describeMissing, findProgram } from "../programs/programs.js";
import { LabError } from "../system/errors.js";
import { packageFile } from "../system/package-files.js";
import type { ExerciseSummary } from "./events.js";
import type { Exercise } from "./exercise.js";
import type { Progress } from "./progress.js";
import { NEEDS, STAGES } from "./syllabus.js";

/** Contents by path within an exercise's folder. */
export type Files = Map<string, string>;

export const EXERCISES: string[] = Object.values(STAGES).flat();
const PAGE = "README.md";
/** The part of a solution that is typed, not saved. It runs in the course folder. */
export const COMMANDS = "commands.sh";

/** Takes `03-envelope`, `envelope`, `3` and the folder as a shell completes it. */
export function exerciseNamed(text: string): string {
  const wanted = text.toLowerCase().replace(/^\.\/|\/$/g, "");
  const found = EXERCISES.find(
    (name) => name === wanted || name.slice(3) === wanted || Number.parseInt(name, 10) === Number(wanted),
  );
  if (found) return found;
  const near = EXERCISES.find((name) => [name, name.slice(3)].some((form) => distance(wanted, form) <= 2));
  const lead = near ? `Did you mean ${near}?` : `They are numbered 1 to ${EXERCISES.length}.`;
  throw new LabError(
    `The course has no exercise "${text}".`,
    `${lead} \`hooklab learn list\` shows them all, and \`hooklab learn --help\` the commands.`,
  );
}

export function pageOf(name: string): string {
  return readFileSync(packageFile("exercises", name, PAGE), "utf8");
}

/** From the gentlest to the plainest. */
export function hintsOf(name: string): string[] {
  const text = readFileSync(packageFile("exercises", name, "hints.md"), "utf8");
  return text
    .split(/^## .*\n/m)
    .slice(1)
    .map((hint) => hint.trim());
}

/** What the learner's folder starts with. */
export function starterOf(name: string): Files {
  return readFiles(packageFile("exercises", name, "starter")).set(PAGE, pageOf(name));
}

/** The files that a solution changes. One that imports from its starter finds that file beside it. */
export function solutionOf(name: string): Files {
  const files = readFiles(packageFile("exercises", name, "solution"));
  return new Map([...files].map(([file, text]) => [file, text.replaceAll('"../starter/', '"./')]));
}

export async function loadExercise(name: string): Promise<Exercise<unknown>> {
  return (await import(`../../exercises/${name}/check.js`)).default;
}

/** Says which program the exercise lacks on this machine, and how to get it. */
export function whyUnavailable(name: string): string | undefined {
  const program = NEEDS[name];
  return program && !findProgram(program) ? describeMissing(program) : undefined;
}

export function summarize(progress: Progress): ExerciseSummary[] {
  const stateOf = (name: string): ExerciseSummary["state"] => {
    if (progress.exercises[name]?.passedAt) return "done";
    return whyUnavailable(name) ? "unavailable" : "todo";
  };
  return Object.entries(STAGES).flatMap(([stage, names]) =>
    names.map((name) => ({
      name,
      title: /^# (.*)/.exec(pageOf(name))?.[1] ?? name,
      stage,
      state: stateOf(name),
    })),
  );
}

/** The first exercise left to do after `name`, going round to the start. */
export function nextAfter(name: string | undefined, exercises: ExerciseSummary[]): string | undefined {
  const start = exercises.findIndex((exercise) => exercise.name === name) + 1;
  const others = [...exercises.slice(start), ...exercises.slice(0, Math.max(0, start - 1))];
  return others.find(({ state }) => state === "todo")?.name;
}

export function readFiles(folder: string): Files {
  const names = globSync("**", { cwd: folder, dot: true, followSymbolicLinks: false }).sort();
  return new Map(names.map((name) => [name, readFileSync(join(folder, name), "utf8")]));
}
