import { writeFileSync } from "node:fs";
import { REPORT_FD, type Report } from "../protocol.js";

let unsent = "";

/** Reaches the lab before the next line of code runs. */
export function report(message: Report): void {
  unsent += `${JSON.stringify(message)}\n`;
  flush();
}

/** Goes out with the next report, which saves a write for each of many pipelined calls. */
export function reportSoon(message: Report): void {
  if (unsent === "") setImmediate(flush);
  unsent += `${JSON.stringify(message)}\n`;
}

function flush(): void {
  const text = unsent;
  unsent = "";
  try {
    if (text !== "") writeFileSync(REPORT_FD, text);
  } catch {
    // The lab is gone.
    process.exit();
  }
}
