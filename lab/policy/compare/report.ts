import { counted } from "../../output/counted.js";
import { formatTable } from "../../output/table.js";
import { colour, formatMs, oneLine, printable } from "../../output/terminal.js";
import { formatVerdict } from "../../output/verdicts.js";
import { describeObject } from "../wording.js";
import type { Comparison, Latency } from "./compare.js";

const LABELS = ["A", "B"];

/** Whether the apiserver refused the object under both, for a reason that is no rule's. */
export function isUndecided({ answers }: Comparison["results"][number]): boolean {
  return answers.every(({ verdict }) => verdict === "error");
}

export function formatComparison(
  { implementations, baseline, disagreements, results }: Comparison,
  showsAll = false,
): string {
  const details = results
    .filter((result) => showsAll || !result.agree || isUndecided(result))
    .flatMap((result) => {
      const state = isUndecided(result)
        ? colour.yellow("neither decided")
        : result.agree
          ? "agree"
          : colour.red("disagree");
      const patchesDiffer = !result.agree && result.answers.every(({ verdict }) => verdict === "patched");
      const rows = result.answers.map(({ verdict, message = "" }, at) => [
        LABELS[at] ?? "",
        formatVerdict(verdict),
        oneLine(message),
      ]);
      const place = printable(`${result.file}:${result.line}  ${describeObject(result)}`);
      return [
        `${place}  ${state}${patchesDiffer ? ": the patched objects differ" : ""}`,
        formatTable(rows, "  "),
        "",
      ];
    });
  const times = ({ medianMs, p95Ms }: Latency): string[] => [formatMs(medianMs), formatMs(p95Ms)];
  const table = formatTable([
    ["", "", "", "median", "p95"],
    ...implementations.map((entry, at) => [
      LABELS[at] ?? "",
      printable(entry.path),
      entry.language,
      ...times(entry),
    ]),
    ["", "no rule", "", ...times(baseline)],
  ]);
  const undecided = results.filter(isUndecided).length;
  const outcome = disagreements > 0 ? counted(disagreements, "disagreement") : "no disagreements";
  return [
    ...details,
    table,
    "",
    `${counted(results.length, "object")}: ${outcome}${undecided > 0 ? `, ${undecided} not decided` : ""}`,
  ].join("\n");
}
