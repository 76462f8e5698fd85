import { stripVTControlCharacters } from "node:util";
import { formatJunit } from "../output/junit.js";
import { formatTally } from "./event-text.js";
import type { Check, DrillReport, MatrixReport, Tally } from "./report.js";

/** A suite for each drill, and a case for each of its expectations. */
export function drillsAsJunit(reports: readonly DrillReport[]): string {
  return formatJunit(
    reports.map((report) => {
      const { name, checks, timeline, notes, ms } = report;
      const output = [
        ...timeline.map(({ atMs, text }) => `${atMs} ms: ${text}`),
        plainTally(report),
        ...notes,
      ];
      return {
        name,
        cases: checks.map((check, index) => ({
          name: check.expectation,
          failure: failureOf([check]),
          ...(index === 0 && { ms, output: output.join("\n") }),
        })),
      };
    }),
  );
}

export function matrixAsJunit({ cells, notes }: MatrixReport): string {
  const cases = cells.map((cell) => ({
    name: `${cell.fault} under ${cell.failurePolicy}`,
    ms: cell.ms,
    failure: failureOf(cell.checks),
    skipped: cell.skipped !== undefined,
    output: cell.skipped ?? [plainTally(cell), ...notes].join("\n"),
  }));
  return formatJunit([{ name: "matrix", cases }]);
}

function failureOf(checks: readonly Check[]): string | undefined {
  const failed = checks.filter(({ passed }) => !passed);
  return (
    failed.map(({ expectation, observed }) => `expected "${expectation}", but saw: ${observed}`).join("\n") ||
    undefined
  );
}

function plainTally(tally: Tally): string {
  return stripVTControlCharacters(formatTally(tally));
}
