import { formatLabelled } from "../../faults/fault-text.js";
import { isFaultName } from "../../faults/table.js";
import { colour } from "../../output/terminal.js";
import type { Cause } from "./cause.js";

/** Nothing of the pasted text is printed again: it may hold a token. */
export function formatCauses(causes: readonly Cause[]): string {
  const several = `${causes.length} causes fit this text. \`hooklab doctor\` probes a cluster's webhooks to find which.`;
  return [...(causes.length > 1 ? [several] : []), ...causes.map(formatCause)].join("\n\n");
}

function formatCause({ name, summary, background, tell, fix }: Cause): string {
  return `${colour.bold(name)}: ${summary}\n${formatLabelled([
    ...(background ? [["cause", background]] : []),
    ["tell", tell],
    ["fix", fix],
    ...(isFaultName(name) ? [["see it", `hooklab fault ${name}`]] : []),
  ])}`;
}
