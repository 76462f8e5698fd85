import { formatTable } from "../output/table.js";
import { colour, printable } from "../output/terminal.js";
import type { FaultEvent } from "./events.js";
import type { ClearResult, FaultListing, InjectResult } from "./methods.js";
import type { ActiveFault } from "./request.js";
import { type Fault, faultNamed, OUTCOME_TEXT } from "./table.js";

const ENDINGS = {
  cleared: "cleared",
  replaced: "replaced",
  spent: "met its one call",
  expired: "ran its time",
};

/** For the lab's terminal. Drills and mysteries speak through their own events. */
export function formatFaultEvent({ change, name, active, drill, mystery }: FaultEvent): string {
  if (drill || mystery || change === "released") return "";
  const newest = active.at(-1);
  const text =
    change === "injected" ? `${newest ? formatActive(newest) : name} injected` : `${name} ${ENDINGS[change]}`;
  return `${colour.magenta("fault:")} ${text}`;
}

export function formatInjected({ fault, replaced, maskedBy, forecast }: InjectResult): string {
  const { summary, signature } = faultNamed(fault.name);
  const rows = [
    ...forecast.map((line, index) => [index === 0 ? "effect" : "", printable(line)]),
    ...(signature ? [["error", signature]] : []),
    ...(replaced.length > 0 ? [["replaces", replaced.join(", ")]] : []),
    ...maskedBy.map((name) => ["note", `${name} is active too, and stops calls before they get this far`]),
    ["undo", "hooklab fault clear"],
  ];
  return `${colour.magenta(colour.bold("injected"))} ${formatActive(fault)}. ${summary}.\n${formatLabelled(rows)}`;
}

export function formatCleared({ cleared, interrupted }: ClearResult): string {
  if (interrupted) return `${colour.green("cleared")} the ${interrupted} and its fault`;
  return cleared.length > 0 ? `${colour.green("cleared")} ${cleared.join(", ")}` : "Nothing to clear.";
}

export function formatListing({ faults, active, mystery }: FaultListing): string {
  const rows = faults.map(({ name, layer, summary, options, unavailable }, index) => {
    const isActive = active.some((fault) => fault.name === name);
    return [
      faults[index - 1]?.layer === layer ? "" : colour.bold(layer),
      isActive ? colour.magenta(`${name} *`) : name,
      unavailable ? colour.dim(summary) : summary,
      colour.dim(unavailable ? "not for this lab" : options.map((option) => `--${option}`).join(" ")),
    ];
  });
  const status = mystery
    ? "hidden until the mystery is answered"
    : active.map(formatActive).join(", ") || "none";
  return `${formatTable(rows)}\n\n${colour.bold("Active:")} ${status}`;
}

/** The whole lesson of one fault. */
export function formatLesson({ name, summary, signature, cause, tell, fix, outcomes }: Fault): string {
  return `${colour.bold(name)}: ${summary}.\n${formatLabelled([
    ["error", signature ?? "none"],
    ["cause", cause],
    ["tell", tell],
    ["fix", fix],
    ["Fail", OUTCOME_TEXT[outcomes.Fail]],
    ["Ignore", OUTCOME_TEXT[outcomes.Ignore]],
  ])}`;
}

function formatActive({ name, hook, once, rate, seed, delayMs, forMs }: ActiveFault): string {
  const limits = [
    hook && `on ${printable(hook)}`,
    once && "once",
    rate && `rate ${rate}, seed ${seed}`,
    delayMs && `by ${asTyped(delayMs)}`,
    forMs && `for ${asTyped(forMs)}`,
  ].filter(Boolean);
  return limits.length > 0 ? `${name} (${limits.join(", ")})` : name;
}

function asTyped(ms: number): string {
  return ms < 1000 ? `${ms}ms` : `${ms / 1000}s`;
}

/** Rows of a label and a text, indented. */
export function formatLabelled(rows: string[][]): string {
  return formatTable(
    rows.map(([label = "", text = ""]) => [colour.dim(label), text]),
    "  ",
  );
}
