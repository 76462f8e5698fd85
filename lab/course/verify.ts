import { existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { execa } from "execa";
import { describeError } from "../system/errors.js";
import { packageFile } from "../system/package-files.js";
import { createScratchDirectory } from "../system/scratch-directory.js";
import {
  COMMANDS,
  EXERCISES,
  type Files,
  hintsOf,
  loadExercise,
  pageOf,
  readFiles,
  solutionOf,
  starterOf,
  whyUnavailable,
} from "./catalog.js";
import type { CheckResult } from "./events.js";
import type { Cheat } from "./exercise.js";
import { CourseFolder } from "./folder.js";
import { BIN_FOLDER } from "./project.js";
import { Session } from "./session.js";

const LONGEST_PAGE_LINES = 48;

export interface Proof {
  exercise: string;
  /** Empty when the starter and each cheat failed as intended, and the solution passed. */
  problems: string[];
  cheats: number;
  /** Why it was not tried. */
  skipped?: string;
  ms: number;
}

/** Does the exercises in a scratch folder, with saves and commands as a learner would. */
export async function verifyCourse(names: string[], onProof: (proof: Proof) => void): Promise<Proof[]> {
  const scratch = createScratchDirectory();
  const folder = new CourseFolder(scratch.path);
  folder.install();
  const session = await Session.start(folder, { port: 0 });
  const proofs: Proof[] = [];
  const keep = (proof: Proof): void => {
    proofs.push(proof);
    onProof(proof);
  };
  try {
    for (const stray of readdirSync(packageFile("exercises")).filter((name) => !EXERCISES.includes(name)))
      keep({ exercise: stray, problems: ["it is not in the syllabus"], cheats: 0, ms: 0 });
    for (const name of names) keep(await prove(session, name));
    return proofs;
  } finally {
    await session.lab.close().finally(scratch.remove);
  }
}

async function prove(session: Session, name: string): Promise<Proof> {
  const startedAt = performance.now();
  const { starterFails, cheats } = await loadExercise(name);
  const problems = findOmissions(name, Object.keys(cheats).length);
  const skipped = whyUnavailable(name);
  const solved = new Map([...starterOf(name), ...solutionOf(name)]);
  const expect = async (attempt: string, run: () => Promise<CheckResult>, fails?: RegExp): Promise<void> => {
    const problem = await run().then(
      (result) => findMismatch(result, fails),
      (error) => `could not be tried: ${describeError(error).message}`,
    );
    if (problem) problems.push(`${attempt} ${problem}`);
  };
  if (!skipped) {
    await expect("the starter", () => session.check(name), starterFails);
    let isFresh = true;
    const submit = async (files: Files): Promise<CheckResult> => {
      // A save replaces the last attempt, but only a reset undoes what its commands did.
      if (files.has(COMMANDS) && !isFresh) await session.reset();
      isFresh = false;
      return hand(session, name, files);
    };
    for (const [title, cheat] of Object.entries(cheats))
      await expect(`the cheat "${title}"`, async () => submit(edited(solved, cheat)), cheat.fails);
    await expect("the solution", () => submit(solved));
  }
  return {
    exercise: name,
    problems,
    cheats: Object.keys(cheats).length,
    skipped,
    ms: performance.now() - startedAt,
  };
}

function findOmissions(name: string, cheats: number): string[] {
  const page = pageOf(name);
  const rules: Record<string, boolean> = {
    "it needs two or three hints": [2, 3].includes(hintsOf(name).length),
    "it needs a cheat": cheats > 0,
    "it needs a solution": existsSync(packageFile("exercises", name, "solution")),
    [`its page is longer than ${LONGEST_PAGE_LINES} lines`]:
      page.trimEnd().split("\n").length <= LONGEST_PAGE_LINES,
    "its page needs Goal, Do, Expect and In production":
      /\*\*Goal.+\*\*Do.+\*\*Expect.+\*\*In production/s.test(page),
  };
  return Object.keys(rules).filter((rule) => !rules[rule]);
}

function findMismatch({ shortfall }: CheckResult, fails: RegExp | undefined): string | undefined {
  if (!shortfall) return fails && "passes";
  const text = `sent ${shortfall.sent ?? "nothing"}; expected ${shortfall.expected}; happened ${shortfall.happened}`;
  if (fails?.test(text)) return undefined;
  return fails ? `fails, but not with ${fails}: ${text}` : `fails: ${text}`;
}

function edited(solved: Files, { edits }: Cheat): Files {
  const files = new Map(solved);
  for (const [file, from, to] of edits) {
    const text = files.get(file) ?? "";
    if (text.replace(from, to) === text) throw new Error(`its edit of ${from} changes nothing in ${file}`);
    files.set(file, text.replace(from, to));
  }
  return files;
}

async function hand(session: Session, name: string, files: Files): Promise<CheckResult> {
  const { folder } = session;
  const present = readFiles(folder.pathOf(name));
  const changed = [...files].filter(([file, text]) => file !== COMMANDS && present.get(file) !== text);
  const noticed = session.nextSave();
  for (const [file, text] of changed) folder.write(name, file, text);
  if (changed.length > 0) await noticed;
  const commands = files.get(COMMANDS);
  if (commands !== undefined) {
    const PATH = [join(folder.path, BIN_FOLDER), process.env.PATH].join(delimiter);
    await execa("sh", ["-ec", commands], { cwd: folder.path, env: { PATH }, stdin: "ignore" });
  }
  return session.check();
}
