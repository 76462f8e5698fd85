export type LogLevel = "info" | "warn" | "error";

/** One line of the log. Callers remove secrets first. */
export interface LogEntry {
  /** ISO 8601. */
  time: string;
  level: LogLevel;
  event: string;
}

let second = { start: 0, text: "" };

export function log(level: LogLevel, event: string, fields: object): void {
  writeEntries([{ time: timestamp(), level, event, ...fields }]);
}

/** Writes each as a line of JSON on stdout. */
export function writeEntries(entries: readonly LogEntry[]): void {
  if (entries.length > 0)
    process.stdout.write(`${entries.map((entry) => JSON.stringify(entry)).join("\n")}\n`);
}

/** Formats the date once a second: doing so for each call costs more than a small handler does. */
export function timestamp(): string {
  const now = Date.now();
  const start = now - (now % 1000);
  if (start !== second.start) second = { start, text: new Date(start).toISOString().slice(0, -4) };
  return `${second.text}${String(now - start).padStart(3, "0")}Z`;
}
