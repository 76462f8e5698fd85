import { join } from "node:path";
import { formatTable } from "../output/table.js";
import { colour, formatMs, printable, printableBlock } from "../output/terminal.js";
import { COMMANDS, type Files, hintsOf } from "./catalog.js";
import type { CheckResult, ExerciseSummary, Shortfall } from "./events.js";
import type { Proof } from "./verify.js";

const LABEL_WIDTH = 12;
const MARKS: Record<ExerciseSummary["state"], string> = {
  done: colour.green("done"),
  todo: colour.dim("to do"),
  unavailable: colour.yellow("skipped"),
};

/** The little Markdown that pages and hints use. They are wrapped by hand at 80 columns. */
export function formatMarkdown(markdown: string): string {
  let isCode = false;
  const lines = markdown
    .trimEnd()
    .split("\n")
    .flatMap((line) => {
      if (line.trimStart().startsWith("```")) {
        isCode = !isCode;
        return [];
      }
      if (isCode) return `  ${colour.cyan(line)}`;
      if (line.startsWith("#")) return colour.bold(line.replace(/^#+ /, ""));
      return line
        .replace(/`([^`]+)`/g, (quoted, code) => (colour.isColorSupported ? colour.cyan(code) : quoted))
        .replace(/\*\*(.+?)\*\*/g, (_, words) => colour.bold(words));
    });
  return lines.join("\n");
}

export function formatResult({ exercise, outcome, steps, shortfall, reason = "", ms }: CheckResult): string {
  if (outcome === "skipped") return `${colour.yellow("skipped")} ${exercise}: ${printable(reason)}`;
  const verdict = outcome === "passed" ? colour.green("passed") : colour.red("not yet");
  return [
    `${colour.bold(verdict)} ${exercise}  ${colour.dim(formatMs(ms))}`,
    ...steps.map((step) => `  ${colour.green("✓")} ${printable(step)}`),
    ...(shortfall ? formatShortfall(shortfall) : []),
  ].join("\n");
}

function formatShortfall({ sent, expected, happened, retry }: Shortfall): string[] {
  return Object.entries({ sent, expected, happened, "see it": retry })
    .filter(([, text]) => text)
    .map(([label, text = ""], index) => {
      const lead = `${index === 0 ? colour.red("✗") : " "} ${colour.bold(label.padEnd(LABEL_WIDTH - 2))}`;
      return `  ${lead}${printableBlock(wrap(text), " ".repeat(LABEL_WIDTH + 2)).trimStart()}`;
    });
}

/** The apiserver's messages are long, and their point is at the end. Piped, they stay on one line. */
function wrap(text: string): string {
  const width = (process.stdout.columns ?? 0) - LABEL_WIDTH - 3;
  return width < 20 ? text : text.replace(new RegExp(`(\\S.{0,${width - 1}})(?: |$)\\n?`, "gm"), "$1\n");
}

/** `hints` are those revealed so far, of which the last `shown` are printed. */
export function formatHints(name: string, hints: string[], shown: number = hints.length): string {
  const count = hintsOf(name).length;
  const texts = hints.map(
    (hint, index) => `${colour.bold(`Hint ${index + 1} of ${count}`)}\n${formatMarkdown(hint)}`,
  );
  const last = hints.length === count ? [colour.dim(`Still stuck? hooklab learn solution ${name}`)] : [];
  return [...texts.slice(-shown), ...last].join("\n\n");
}

export function formatList(exercises: ExerciseSummary[], current: string): string {
  const rows = formatTable(
    exercises.map(({ name, title, state }) => [name === current ? "→" : " ", name, MARKS[state], title]),
  ).split("\n");
  const lines = exercises.flatMap(({ stage }, index) => [
    ...(stage === exercises[index - 1]?.stage ? [] : [colour.bold(stage)]),
    rows[index],
  ]);
  return [...lines, formatProgress(exercises)].join("\n");
}

export function formatProgress(exercises: ExerciseSummary[]): string {
  return `${exercises.filter(({ state }) => state === "done").length} of ${exercises.length} done`;
}

export function formatSolution(name: string, files: Files): string {
  const heading = (file: string): string =>
    file === COMMANDS ? "Run in the course folder:" : `${join(name, file)}:`;
  return [...files]
    .sort(([a], [b]) => Number(a === COMMANDS) - Number(b === COMMANDS))
    .map(([file, text]) => `${colour.bold(heading(file))}\n\n${text.trimEnd()}`)
    .join("\n\n");
}

export function formatProof({ exercise, problems, cheats, skipped, ms }: Proof): string {
  if (problems.length > 0)
    return `${colour.red("failed ")} ${exercise}\n${printableBlock(problems.join("\n"), "  ")}`;
  if (skipped) return `${colour.yellow("skipped")} ${exercise}: ${skipped}`;
  const proven = `the starter and ${cheats} ${cheats === 1 ? "cheat" : "cheats"} fail, the solution passes`;
  return `${colour.green("ok     ")} ${exercise}: ${proven}  ${colour.dim(formatMs(ms))}`;
}
