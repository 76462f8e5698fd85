import { relative } from "node:path";
import { formatDrillEvent } from "../drills/event-text.js";
import { formatFaultEvent } from "../faults/fault-text.js";
import { formatAudit } from "../policy/audit/report.js";
import type {
  CallEvent,
  ErrorEvent,
  ExampleResult,
  LabEvent,
  ReadyEvent,
  ReloadEvent,
} from "../session/events.js";
import { shellWord } from "../system/shell.js";
import { formatTable } from "./table.js";
import { colour, formatMs, oneLine, printable, printableBlock } from "./terminal.js";
import { formatHint, formatTrouble, formatVerdict } from "./verdicts.js";

/** An event as the terminal shows it. Empty for one that it does not show. */
export function formatEvent(event: LabEvent): string {
  switch (event.event) {
    case "ready":
      return formatReady(event);
    case "call":
      return formatCall(event);
    case "reload":
      return formatReload(event);
    case "examples":
      return formatExamples(event.examples);
    case "error":
      return formatError(event);
    case "notice":
      return `${colour.cyan("note:")} ${printableBlock(event.message)}`;
    case "output":
      return printableBlock(event.text, colour.dim("│ "));
    case "audit":
      return formatAudit(event);
    case "fault":
      return formatFaultEvent(event);
    case "drill":
      return formatDrillEvent(event);
    default:
      return "";
  }
}

export function formatCall(call: CallEvent): string {
  const { id, path, operation, resource, namespace, name, user, kind, dryRun, decision, message, ms, fault } =
    call;
  const who = kind === "authenticating" || kind === "authorizing" ? user : undefined;
  const subject = [who, resource, [namespace, name].filter(Boolean).join("/")].filter(Boolean).join(" ");
  const fields = [
    colour.dim(`#${id}`),
    printable(path),
    printable(`${operation} ${subject}`.trim()) + (dryRun ? colour.dim(" (dry run)") : ""),
    formatVerdict(decision),
    colour.dim(formatMs(ms)),
    fault && colour.magenta(`fault ${printable(fault)}`),
    message && !call.problems?.some((problem) => problem.message === message) && oneLine(message),
  ];
  return [
    fields.filter(Boolean).join("  "),
    ...(call.warnings ?? []).map((warning) => `   ${colour.yellow("warning:")} ${printable(warning)}`),
    ...formatTrouble(call, "   ", message),
  ].join("\n");
}

function formatReady({ url, kubeconfig, dashboard, hooks, ms }: ReadyEvent): string {
  const rows = [
    ...hooks.map(({ kind, name, path }) => [colour.dim(kind), printable(`${name}  ${url}${path}`)]),
    ...(dashboard ? [[colour.dim("dashboard"), dashboard]] : []),
    [colour.dim("kubectl"), printable(`hooklab kubectl …, or export KUBECONFIG=${shellWord(kubeconfig)}`)],
  ];
  return `${colour.green(colour.bold("ready"))} in ${formatMs(ms)}. Save to reload, Ctrl-C to stop.\n${formatTable(rows, "  ")}`;
}

function formatReload({ files, version, ms, examples }: ReloadEvent): string {
  const saved = printable(files.map(nearby).join(", "));
  const changed = examples.filter((example) => example.changed);
  const remark = examples.length > 0 && changed.length === 0 ? colour.dim("  no example changed") : "";
  const heading = `${colour.bold("reloaded")} ${saved}  ${colour.dim(`v${version}`)}  ${formatMs(ms)}${remark}`;
  return [heading, formatExamples(changed)].filter(Boolean).join("\n");
}

function formatExamples(examples: ExampleResult[]): string {
  const rows = examples
    .filter(({ changed }) => changed)
    .map(({ name, verdict, previous, message = "", ms }) => [
      printable(name),
      (previous ? `${formatVerdict(previous)} → ` : "") + formatVerdict(verdict),
      ...(previous ? [formatMs(ms)] : []),
      colour.dim(oneLine(message.replace(/^admission webhook "[^"]+" denied the request: /, ""))),
    ]);
  const hints = new Set(examples.flatMap(({ changed, hint }) => (changed && hint ? [hint] : [])));
  return [formatTable(rows, "  "), ...[...hints].map(formatHint)].join("\n");
}

function formatError({ message, fix, file, line, column, stack }: ErrorEvent): string {
  const place = file && [nearby(file), line, column].filter((part) => part !== undefined).join(":");
  return [
    `${colour.red("error:")} ${place ? `${printable(place)}: ` : ""}${printableBlock(message)}`,
    ...(stack ? [colour.dim(printableBlock(stack, "  "))] : []),
    ...(fix ? [printableBlock(fix, "  ")] : []),
  ].join("\n");
}

function nearby(file: string): string {
  return relative(process.cwd(), file);
}
