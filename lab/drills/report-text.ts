import { OUTCOME_TEXT } from "../faults/table.js";
import { formatTable } from "../output/table.js";
import { colour, formatMs, printable } from "../output/terminal.js";
import { formatNote } from "../output/verdicts.js";
import type { DrillListing } from "./built-in.js";
import { formatPassed, formatTally } from "./event-text.js";
import type { Check, DrillReport, MatrixCell, MatrixReport, TimelineEntry } from "./report.js";
import type { Scenario } from "./scenario.js";

export function formatDrillList({ drills }: DrillListing): string {
  const rows = drills.map(({ name, fault, description = "" }) => [name, colour.dim(fault), description]);
  return `${formatTable(rows)}\n\nThe name of any fault is a drill too, and so is a YAML file.`;
}

export function formatHeading({ name, description }: Scenario): string {
  return colour.bold(printable(name)) + (description ? `  ${printable(description)}` : "");
}

export function formatEntry({ atMs, text }: TimelineEntry): string {
  return `  ${colour.dim(`${(atMs / 1000).toFixed(2).padStart(6)} s`)}  ${printable(text)}`;
}

/** What follows the timeline, which is printed as it happens. */
export function formatSummary(report: DrillReport): string {
  const { failurePolicy, outcome, recoveryMs, checks, notes, passed } = report;
  const recovery = recoveryMs === null ? "no recovery" : `recovered in ${recoveryMs} ms`;
  return [
    `  ${failurePolicy ? `Under ${failurePolicy}` : "With the hooks' own policies"}, ${OUTCOME_TEXT[outcome]}.`,
    ...checks.map((check) => `  ${formatCheck(check)}`),
    ...notes.map(formatNote),
    `${formatPassed(passed)}  ${formatTally(report)}; ${recovery}`,
  ].join("\n");
}

export function formatMatrix({ cells, ms, deliberateMs, passed, notes }: MatrixReport): string {
  const names = [...new Set(cells.map(({ fault }) => fault))];
  const rows = names.map((name) => {
    const pair = cells.filter(({ fault }) => fault === name);
    if (pair.some(({ skipped }) => skipped))
      return [colour.dim(name), colour.dim("skipped"), colour.dim("skipped")];
    const recoveries = pair.map(({ recoveryMs }) => recoveryMs ?? Number.POSITIVE_INFINITY);
    const slowest = Math.max(...recoveries);
    return [name, ...pair.map(formatCell), colour.dim(Number.isFinite(slowest) ? `${slowest} ms` : "never")];
  });
  const failures = cells.flatMap(({ fault, failurePolicy, checks }) =>
    checks
      .filter((check) => !check.passed)
      .map((check) => `${fault} under ${failurePolicy}: ${formatCheck(check)}`),
  );
  const ran = cells.filter(({ skipped }) => !skipped);
  const count = `${ran.filter((cell) => cell.passed).length} of ${ran.length} cells as expected`;
  return [
    formatTable([["fault", "Fail", "Ignore", "recovery"].map(colour.bold), ...rows]),
    "",
    ...failures,
    ...[...new Set(cells.flatMap(({ skipped }) => skipped ?? [])), ...notes].map(formatNote),
    `${formatPassed(passed)}  ${count} in ${formatMs(ms)}, of which ${formatMs(deliberateMs)} are deliberate waits`,
  ].join("\n");
}

function formatCell({ outcome = "unaffected", wronglyAdmitted, passed }: MatrixCell): string {
  const words = {
    refused: "refused",
    unchecked: colour.yellow("admitted unchecked"),
    slow: "slow",
    unaffected: "unaffected",
  };
  const text = wronglyAdmitted ? colour.red("wrongly admitted") : words[outcome];
  return passed ? text : `${text} ${colour.red("✗")}`;
}

function formatCheck({ expectation, passed, observed }: Check): string {
  if (passed) return `${colour.green("✓")} ${printable(expectation)}`;
  return `${colour.red("✗")} expected "${printable(expectation)}", but saw: ${printable(observed)}`;
}
