import { computePatch } from "../authoring/patch.js";
import { colour, printable } from "../output/terminal.js";
import { type Answer, effectOf, type Replayed } from "./compare.js";

/** Counts results, in memory that grows only with the number of hooks and faults. */
export class ReplayTally {
  readonly counts = { calls: 0, same: 0, changed: 0, reworded: 0, unreliable: 0, skipped: 0 };
  readonly #skippedFor = new Map<string, number>();

  add({ result, reason = "" }: Replayed): void {
    this.counts.calls++;
    this.counts[result]++;
    if (result === "skipped") this.#skippedFor.set(reason, (this.#skippedFor.get(reason) ?? 0) + 1);
  }

  format(): string {
    const { calls, ...results } = this.counts;
    const parts = Object.entries(results)
      .filter(([result, count]) => count > 0 || result === "changed")
      .map(([result, count]) => `${count} ${result}`);
    const skips = [...this.#skippedFor].map(([reason, count]) => `${count} skipped: ${printable(reason)}`);
    return [...skips, `${calls} ${calls === 1 ? "call" : "calls"}: ${parts.join(", ")}`].join("\n");
  }
}

export function formatReplayed({ result, reason, call, now }: Replayed): string {
  const paint = result === "changed" ? colour.red : colour.yellow;
  const { operation, resource, namespace, name, user } = call;
  const subject = [operation, resource, [namespace, name].filter(Boolean).join("/") || user]
    .filter(Boolean)
    .join(" ");
  const lines = [`${paint(result)}  ${printable(`#${call.id}  ${call.hook}  ${subject}`)}`];
  if (reason) lines.push(`  ${printable(reason)}`);
  if (!now) return lines.join("\n");
  lines.push(`  was  ${formatAnswer(call)}`, `  now  ${formatAnswer(now)}`);
  if (now.decision === call.decision && now.decision !== "denied" && result !== "reworded") {
    // Today's result against the earlier one, which is shorter to read than two whole patches.
    for (const step of computePatch(effectOf(call, call), effectOf(call, now))) {
      const value = "value" in step ? ` ${JSON.stringify(step.value)}` : "";
      lines.push(`       ${printable(`${step.op} ${step.path}${value}`)}`);
    }
  }
  return lines.join("\n");
}

export function replayedAsJson({ result, reason, call, now }: Replayed): object {
  const { id, time, hook, operation, resource, namespace, name, user } = call;
  const brief = (answer: Answer): object => {
    const { decision, message, warnings, patch } = answer;
    const objects = call.kind === "converting" ? effectOf(call, answer) : undefined;
    return { decision, message, warnings, patch, objects };
  };
  const subject = { id, time, hook, operation, resource, namespace, name, user };
  return { event: "replayed", result, reason, ...subject, was: brief(call), now: now && brief(now) };
}

function formatAnswer({ decision, message, warnings = [] }: Answer): string {
  const remarks = warnings.map((warning) => `  (warning: ${warning})`).join("");
  return printable(`${decision}${message ? `: ${message}` : ""}${remarks}`);
}
