import { counted } from "../../output/counted.js";
import { colour, printable, printableBlock } from "../../output/terminal.js";
import { formatNote } from "../../output/verdicts.js";
import type { DoctorReport, Examination, Finding, Probe } from "./finding.js";

const MARKS: Record<Probe["result"], string> = {
  passed: colour.green("ok     "),
  failed: colour.red("failed "),
  skipped: colour.dim("skipped"),
};

export function formatDoctor({ findings, webhooks, notes }: DoctorReport): string {
  const count = (size: number, noun: string): string => (size === 0 ? `No ${noun}s` : counted(size, noun));
  const unregistered = findings
    .filter(({ cause }) => cause === "not-registered")
    .map(({ webhook, kind }) => ({ webhook, kind, address: "", probes: [] }));
  const all = [...unregistered, ...webhooks];
  const summary =
    all.length === 0
      ? "No webhook is registered."
      : `${count(findings.length, "finding")} in ${count(all.length, "webhook")}.`;
  return [
    ...all.map((examination) => formatExamination(examination, findings)),
    [...notes.map(formatNote), summary].join("\n"),
  ].join("\n\n");
}

function formatExamination(
  { webhook, kind, configuration, address, probes }: Examination,
  all: readonly Finding[],
): string {
  const findings = all.filter(
    (one) => one.webhook === webhook && one.kind === kind && one.configuration === configuration,
  );
  const isToldBelow = ({ result, detail }: Probe): boolean =>
    result === "failed" && findings.some(({ evidence }) => evidence.includes(detail));
  const origin = [kind, configuration].filter(Boolean).join(", ");
  return [
    `${colour.bold(printable(webhook))} ${colour.dim(printable(`(${origin})  ${address}`.trim()))}`,
    ...probes
      .filter((probe) => !isToldBelow(probe))
      .map(({ from, result, detail }) => `  ${MARKS[result]} from ${from}: ${printable(detail)}`),
    ...findings.map(formatFinding),
  ].join("\n");
}

function formatFinding({ severity, cause, evidence, from, fix }: Finding): string {
  const paint = severity === "error" ? colour.red : colour.yellow;
  const indent = " ".repeat(10);
  return [
    `  ${paint(severity.padEnd(7))} ${colour.bold(cause)}, seen from ${from}`,
    printableBlock(evidence, indent),
    printableBlock(`Fix: ${fix}`, indent),
  ].join("\n");
}
