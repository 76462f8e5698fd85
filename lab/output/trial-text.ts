import type { HookReport, TrialReport } from "../trial/report.js";
import { colour, printable, printableBlock } from "./terminal.js";
import { formatDiff, formatHint, formatTrouble, formatVerdict } from "./verdicts.js";

export function formatTrial(report: TrialReport): string {
  const { file, line, kind, name, namespace, operation, verdict, message, hint, warnings, hooks, diff } =
    report;
  const subject = colour.bold(printable(`${kind} ${namespace ? `${namespace}/` : ""}${name}`));
  return [
    `${subject}  ${operation}  ${formatVerdict(verdict)}  ${colour.dim(printable(`${file}:${line}`))}`,
    ...(message ? [printableBlock(message, "  ")] : []),
    ...(hint ? [formatHint(hint)] : []),
    ...(verdict === "not-called"
      ? ["  Admitted, but none of the lab's hooks was asked. `hooklab why` says why."]
      : []),
    ...warnings.map((warning) => `  ${colour.yellow("warning:")} ${printable(warning)}`),
    ...(hooks ?? []).flatMap(formatHook),
    ...(diff ? ["  Changed by the cluster, defaults included:", formatDiff(diff, "    ")] : []),
  ].join("\n");
}

function formatHook(report: HookReport): string[] {
  const { hook, kind, decision, diff, secondDiff } = report;
  const notIdempotent = "is not idempotent. Given its own output, it changes it again:";
  return [
    `  called ${printable(hook)} ${colour.dim(`(${kind})`)}: ${formatVerdict(decision)}`,
    ...formatTrouble(report, "    "),
    ...(diff ? [formatDiff(diff, "    ")] : []),
    ...(secondDiff
      ? [`  ${colour.yellow("warning:")} ${printable(hook)} ${notIdempotent}`, formatDiff(secondDiff, "    ")]
      : []),
  ];
}
