import { formatMs } from "../output/terminal.js";
import { percentile } from "../system/clock.js";
import { summarize } from "./catalog.js";
import type { ExerciseSummary } from "./events.js";
import type { Claim, Progress } from "./progress.js";

export interface Notebook {
  results: (ExerciseSummary & { passedAt?: string; hints: number })[];
  claims: (Claim & { exercise: string })[];
  times: { exercise: string; what: string; ms: number }[];
}

export function notebookOf(progress: Progress): Notebook {
  const entries = summarize(progress).map((summary) => ({ summary, ...progress.exercises[summary.name] }));
  return {
    results: entries.map(({ summary, passedAt, hints = 0 }) => ({ ...summary, passedAt, hints })),
    claims: entries.flatMap(({ summary, claims = {} }) =>
      Object.values(claims).map((claim) => ({ exercise: summary.name, ...claim })),
    ),
    times: entries.flatMap(({ summary, measurements, saves = [] }) => {
      const judged = saves.length > 0 && {
        [`Save to check result, median of ${saves.length}`]: percentile(saves, 0.5),
      };
      return Object.entries({ ...measurements, ...judged }).map(([what, ms]) => ({
        exercise: summary.name,
        what,
        ms,
      }));
    }),
  };
}

export function formatNotebook({ results, claims, times }: Notebook): string {
  const done = results.filter(({ passedAt }) => passedAt).length;
  return [
    "# Lab notebook",
    "## Results",
    `${done} of ${results.length} exercises passed.`,
    table(
      ["Exercise", "Title", "Result", "Hints"],
      results.map(({ name, title, state, passedAt, hints }) => [
        name,
        title,
        passedAt
          ? `passed on ${passedAt.slice(0, 10)}`
          : state === "todo"
            ? "to do"
            : "skipped: a program is missing",
        String(hints),
      ]),
    ),
    "## Claims",
    "Each prediction is the first that was written, before the experiment ran.",
    table(
      ["Exercise", "Experiment", "Predicted", "Observed", "Held", "Evidence"],
      claims.map(({ exercise, question, predicted, observed, held, evidence }) => [
        exercise,
        question,
        predicted,
        observed,
        held ? "yes" : "no",
        evidence,
      ]),
    ),
    "## Cycle times",
    table(
      ["Exercise", "Measured", "Time"],
      times.map(({ exercise, what, ms }) => [exercise, what, formatMs(ms)]),
    ),
  ].join("\n\n");
}

function table(heading: string[], rows: string[][]): string {
  if (rows.length === 0) return "None yet.";
  const asText = (cell: string): string =>
    cell.replace(/[\s\p{Cc}]+/gu, " ").replace(/[\\|`*_<>[\]&~]/g, "\\$&");
  return [heading, heading.map(() => "---"), ...rows]
    .map((row) => `| ${row.map(asText).join(" | ")} |`)
    .join("\n");
}
