import { relative } from "node:path";
import { formatLesson } from "../faults/fault-text.js";
import { counted } from "../output/counted.js";
import { colour, printable } from "../output/terminal.js";
import { shellWord } from "../system/shell.js";
import type { MysteryAnswer, MysteryStart } from "./report.js";

export function formatMystery({ seed, url, example }: MysteryStart): string {
  const manifests = example === undefined ? "FILE" : shellWord(relative(process.cwd(), example) || ".");
  return [
    `${colour.bold("Something is wrong with the lab.")} Find out what. ${colour.dim(`(seed ${seed})`)}`,
    "",
    `  hooklab kubectl create --dry-run=server -f ${printable(manifests)}`,
    "  hooklab kubectl get validatingwebhookconfigurations,mutatingwebhookconfigurations -o yaml",
    `  openssl s_client -connect ${new URL(url).host} -showcerts </dev/null`,
    "",
    "`hooklab fault list` names the suspects. Leave `hooklab doctor` aside: it would tell you.",
    "Answer with `hooklab drill answer NAME`.",
  ].join("\n");
}

export function formatAnswer({ correct, ms, guesses, hint, fault }: MysteryAnswer): string {
  if (!fault) {
    return `${colour.red("Not that one.")} ${hint}\nAnswer again, or end it with \`hooklab drill answer --give-up\`.`;
  }
  const seconds = Math.round(ms / 1000);
  const time =
    seconds < 60 ? `${(ms / 1000).toFixed(1)} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  const verdict = correct ? colour.green("Correct") : colour.yellow("Given up");
  const tries = counted(guesses, "guess", "guesses");
  return `${verdict}, after ${time} and ${tries}. The lab is healthy again.\n\n${formatLesson(fault)}`;
}
