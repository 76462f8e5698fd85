import { counted } from "../output/counted.js";
import { formatTable } from "../output/table.js";
import { colour, formatMs, printable } from "../output/terminal.js";
import type { CycleReport, Spread } from "./cycle.js";
import type { OwnSavesReport } from "./own-saves.js";

const HISTOGRAM_ROWS = 6;
const LONGEST_BAR = 30;

export function formatReport(report: CycleReport): string {
  const { compare, backToBack } = report;
  const table = formatTable([
    ...headRows(report.total),
    row("  notice", report.notice),
    row("  load", report.load),
    row("  round trip", report.roundTrip),
    ...(compare ? [row(compare.name, compare.total)] : []),
  ]);
  const remarks = [
    backToBack &&
      `With no pause a save may wait for a new process: the slowest of three took ${formatMs(backToBack)}.`,
    compare && describeSpeedup(compare.speedup, compare.name),
  ];
  return [
    `${counted(report.saves, "save")} of a copy of ${printable(report.file)}, ${formatMs(report.pauseMs)} apart, seen in a dry run of ${printable(report.request)}`,
    table,
    formatHistogram(report.samples.map(({ total }) => total)),
    remarks.filter(Boolean).join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function formatOwnReport({ saves, total, samples }: OwnSavesReport): string {
  return [
    `${counted(saves, "save")} of your own, with the time that your server took to restart`,
    formatTable(headRows(total)),
    formatHistogram(samples.map(({ total }) => total)),
  ].join("\n\n");
}

function headRows(total: Spread): string[][] {
  return [["", "p50", "p95", "max"].map(colour.dim), row("save to decision", total).map(colour.bold)];
}

function row(name: string, { p50, p95, max }: Spread): string[] {
  return [name, ...[p50, p95, max].map(formatMs)];
}

/** Rows of equal width from the least sample to the greatest. */
export function formatHistogram(samples: readonly number[]): string {
  const [least, greatest] = [Math.min(...samples), Math.max(...samples)];
  const rows = least === greatest ? 1 : Math.min(HISTOGRAM_ROWS, samples.length);
  const width = (greatest - least) / rows;
  const rowOf = (sample: number): number =>
    sample === greatest ? rows - 1 : Math.floor((sample - least) / width);
  const counts = Array.from(
    { length: rows },
    (_, row) => samples.filter((sample) => rowOf(sample) === row).length,
  );
  const scale = Math.min(1, LONGEST_BAR / Math.max(...counts));
  const bound = (row: number): string => (least + row * width).toFixed(width < 2 ? 1 : 0);
  return formatTable(
    counts.map((count, row) => [
      `${bound(row)}–${bound(row + 1)} ms`,
      count > 0 ? `${colour.cyan("█".repeat(Math.ceil(count * scale)))} ${count}` : "",
    ]),
  );
}

function describeSpeedup(speedup: number, peer: string): string {
  const [ratio, word] = speedup >= 1 ? [speedup, "faster"] : [1 / speedup, "slower"];
  return `At the median, hooklab is ${ratio.toFixed(ratio < 10 ? 2 : 0)}× ${word} than ${peer}.`;
}
