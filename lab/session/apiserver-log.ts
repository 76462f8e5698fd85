import { scrub } from "../calls/secrets.js";
import type { EventStream } from "./events.js";

// A call that fails before it arrives, or under `Ignore`, leaves its only trace in this log.
const WEBHOOK_FAILURES: RegExp[] = [
  /\] Failed calling webhook, (failing (?:open|closed)) \S+ (.*)/,
  /\] "?(Failed to make webhook \w+ request)"?(?: err=|: )"?(.*?)"?$/,
];

// Retries and steady traffic would otherwise fill the terminal with one message.
const REPEAT_AFTER_MS = 5000;

/** Returns a reader of apiserver log lines that emits an error for each failed webhook call. */
export function reportWebhookFailures(events: EventStream): (line: string) => void {
  const recent = new Set<string>();
  return (line) => {
    const [, what, cause = ""] = WEBHOOK_FAILURES.map((pattern) => pattern.exec(line)).find(Boolean) ?? [];
    if (!what) return;
    // Uids and ports differ from call to call.
    const key = what + cause.replace(/[\da-f]{4,}/g, "");
    if (recent.has(key)) return;
    recent.add(key);
    setTimeout(() => recent.delete(key), REPEAT_AFTER_MS).unref();
    const lead =
      what === "failing open" ? "The apiserver admitted a request unchecked" : "The apiserver reports";
    const message = scrub(`${lead}: ${cause.replaceAll('\\"', '"')}`);
    // Imported late, because this file is loaded before the apiserver is launched.
    void import("../diagnosis/explain/explain.js").then(({ hintFor }) =>
      events.emit({ event: "error", during: "call", message, fix: hintFor(message) }),
    );
  };
}
