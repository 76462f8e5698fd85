import { counted } from "../../output/counted.js";
import { formatTable } from "../../output/table.js";
import { colour, formatMs, printable } from "../../output/terminal.js";
import type { AuditEvent } from "../events.js";
import { ENFORCEMENT_LABELS } from "../wording.js";

/** The terminal's view of an audit: counts by policy and namespace, with up to `examples` violations of each. */
export function formatAudit(audit: AuditEvent, examples = 0): string {
  const lines = audit.policies
    .filter(({ count }) => count > 0)
    .flatMap(({ policy, enforcement, count, namespaces }) => {
      const own = audit.violations.filter(
        (found) => found.policy === policy && found.enforcement === enforcement,
      );
      const heading = `${ENFORCEMENT_LABELS[enforcement]}  ${colour.bold(printable(policy))}`;
      const label = (namespace: string): string => printable(namespace || "(cluster)");
      if (examples === 0) {
        return `${heading}  ${namespaces.map((entry) => `${label(entry.namespace)} ${entry.count}`).join(", ")}`;
      }
      // Both lists are in the order of namespaces.
      let start = 0;
      const details = namespaces.flatMap((entry) => {
        const shown = own.slice(start, start + Math.min(examples, entry.count));
        start += entry.count;
        const rows = shown.map(({ kind, name, message }) => [
          printable(`${kind} ${name}`),
          printable(message),
        ]);
        const more =
          entry.count > shown.length ? [colour.dim(`    and ${entry.count - shown.length} more`)] : [];
        return [`  ${label(entry.namespace)} (${entry.count})`, formatTable(rows, "    "), ...more];
      });
      return [`${heading}  ${counted(count, "violation")}`, ...details, ""];
    });
  const outcome = audit.total > 0 ? counted(audit.total, "violation") : "no violations";
  const errors = audit.errors.length > 0 ? `, ${counted(audit.errors.length, "error")}` : "";
  return [
    ...lines,
    `Audited ${counted(audit.objects, "object")} in ${formatMs(audit.ms)}: ${outcome}${errors}`,
  ].join("\n");
}
