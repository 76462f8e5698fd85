import { isFaultName } from "../../faults/table.js";
import { colour } from "../../output/terminal.js";
import type { Cause } from "./cause.js";

/** Nothing of the pasted text is printed again: it may hold a token. */
export function formatCauses(causes: readonly Cause[]): string {
  const several = `${causes.length} causes fit this text. \`hooklab doctor\` probes a cluster's webhooks to find which.`;
  return [...(causes.length > 1 ? [several] : []), ...causes.map(formatCause)].join("\n\n");
}

function formatCause({ name, summary, background, tell, fix }: Cause): string {
  const line = (label: string, text: string): string => `  ${colour.dim(label.padEnd(6))} ${text}`;
  return [
    `${colour.bold(name)}: ${summary}`,
    ...(background ? [line("cause", background)] : []),
    line("tell", tell),
    line("fix", fix),
    ...(isFaultName(name) ? [line("see it", `hooklab fault ${name}`)] : []),
  ].join("\n");
}
