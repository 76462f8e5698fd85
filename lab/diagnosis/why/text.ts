import { formatTable } from "../../output/table.js";
import { colour, printable, printableBlock } from "../../output/terminal.js";
import { formatHint, formatVerdict } from "../../output/verdicts.js";
import type { HookAnswer } from "./decide.js";
import type { WhyReport } from "./why.js";

export function formatWhy(report: WhyReport): string {
  const { file, line, kind, name, namespace, operation, resource, hooks } = report;
  const subject = colour.bold(printable(`${kind} ${namespace ? `${namespace}/` : ""}${name}`));
  const heads = formatTable(hooks.map(headOf), "  ").split("\n");
  return [
    `${subject}  ${operation} ${printable(resource)}  ${colour.dim(printable(`${file}:${line}`))}`,
    ...hooks.flatMap(({ reason }, index) => [heads[index], printableBlock(reason, "      ")]),
    ...(hooks.length === 0 ? ["  No webhook is registered."] : []),
    printableBlock(describeOutcome(report), "  "),
    ...(report.hint ? [formatHint(report.hint)] : []),
  ].join("\n");
}

function headOf({ hook, kind, configuration, called, excludedBy, decision }: HookAnswer): string[] {
  const state =
    called === null
      ? colour.yellow("unknown")
      : called
        ? colour.green("called")
        : colour.magenta("not called");
  const origin = colour.dim(printable(`(${[kind, configuration].filter(Boolean).join(", ")})`));
  const detail = decision ? `→ ${formatVerdict(decision)}` : excludedBy ? `[${excludedBy}]` : "";
  return [state, `${printable(hook)} ${origin}`, detail];
}

function describeOutcome({ outcome, message, hooks }: WhyReport): string {
  if (outcome === "not-sent") return `Reasoned from the configurations, with no dry run: ${message}.`;
  if (outcome === "refused") return `The dry run was refused: ${message}`;
  return hooks.every(({ called }) => called === false)
    ? "The dry run was admitted unchecked: no hook was asked."
    : "The dry run was admitted.";
}
