export type LogLevel = "info" | "warn" | "error";

// A write for each call would cost more than the call. Lines wait this long, at most, for company.
const FLUSH_AFTER_MS = 20;

let unwritten = "";
let stamp = { ms: 0, text: "" };

process.on("exit", flush);

/** Writes one JSON object on one line of stdout. Callers remove secrets first. */
export function log(level: LogLevel, event: string, fields: object = {}): void {
  if (unwritten === "") setTimeout(flush, FLUSH_AFTER_MS).unref();
  const members = JSON.stringify(fields).slice(1);
  unwritten += `{"time":"${timestamp()}","level":"${level}","event":"${event}"${members === "}" ? "" : ","}${members}\n`;
  if (event !== "call") flush();
}

function flush(): void {
  if (unwritten !== "") process.stdout.write(unwritten);
  unwritten = "";
}

function timestamp(): string {
  const ms = Date.now();
  if (ms !== stamp.ms) stamp = { ms, text: new Date(ms).toISOString() };
  return stamp.text;
}
