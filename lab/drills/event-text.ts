import type { DrillEvent } from "../faults/events.js";
import { colour, formatMs, printable } from "../output/terminal.js";
import type { Tally } from "./report.js";

/** For the lab's terminal: a drill's start and end. The command that runs it shows the rest. */
export function formatDrillEvent(event: DrillEvent): string {
  const text = describe(event);
  return text && `${colour.magenta("drill:")} ${printable(event.name)} ${text}`;
}

export function formatPassed(passed: boolean): string {
  return passed ? colour.green("passed") : colour.red("failed");
}

export function formatTally({ sent, refused, wronglyAdmitted, unchecked }: Tally): string {
  const wrongly =
    wronglyAdmitted === null ? "wrongly admitted not measured" : `${wronglyAdmitted} wrongly admitted`;
  return [
    `${sent} sent`,
    `${refused} refused`,
    wronglyAdmitted ? colour.red(wrongly) : wrongly,
    ...(unchecked > 0 ? [`${unchecked} ${wronglyAdmitted ? "more " : ""}admitted unchecked`] : []),
  ].join(", ");
}

function describe(event: DrillEvent): string {
  switch (event.step) {
    case "started":
      return event.name === "mystery" ? "started. Calls are not shown until it is answered." : "started";
    case "finished":
      return `${formatPassed(event.report.passed)}: ${formatTally(event.report)}`;
    case "matrix-finished":
      return `${formatPassed(event.report.passed)} in ${formatMs(event.report.ms)}`;
    case "answered": {
      const { fault, correct } = event.answer;
      return fault ? `${correct ? "solved" : "given up"}: it was ${fault.name}` : "";
    }
    case "stopped":
      return `stopped. ${printable(event.message)}`;
    default:
      return "";
  }
}
