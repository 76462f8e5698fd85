export type LogLevel = "info" | "warn" | "error";

/** One line of the log. Callers remove secrets first. */
export interface LogEntry {
  /** ISO 8601. */
  time: string;
  level: LogLevel;
  event: string;
}

let stamp = { ms: 0, text: "" };

export function log(level: LogLevel, event: string, fields: object): void {
  writeEntries([{ time: timestamp(), level, event, ...fields }]);
}

/** Writes each as a line of JSON on stdout. */
export function writeEntries(entries: readonly LogEntry[]): void {
  if (entries.length > 0)
    process.stdout.write(`${entries.map((entry) => JSON.stringify(entry)).join("\n")}\n`);
}

export function timestamp(): string {
  const ms = Date.now();
  if (ms !== stamp.ms) stamp = { ms, text: new Date(ms).toISOString() };
  return stamp.text;
}
