import { formatMs, printable } from "../output/terminal.js";
import type { CallEvent } from "../session/events.js";

export function formatSubject({ operation, resource, namespace, name, user }: CallEvent): string {
  return printable(
    [operation, resource, [namespace, name].filter(Boolean).join("/") || user].filter(Boolean).join(" "),
  );
}

export function formatListedCall(call: CallEvent): string {
  return `#${call.id} ${printable(call.time)} ${printable(call.path)} ${formatSubject(call)} ${printable(call.decision)} ${formatMs(call.ms)} ${printable(call.message ?? "")}`;
}
