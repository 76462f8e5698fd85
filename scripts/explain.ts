import type { Command } from "commander";
import { explain } from "../lab/diagnosis/explain/explain.js";
import { formatCauses } from "../lab/diagnosis/explain/text.js";
import { print, printJson } from "../lab/output/terminal.js";
import { LabError } from "../lab/system/errors.js";
import { withExamples } from "./support/options.js";

export function define(command: Command): void {
  command
    .argument("[text...]", "the error; with none, or -, it is read from standard input")
    .option("--json", "print the causes as JSON")
    .action(async (words: string[], { json }: { json?: boolean }) => {
      const causes = explain(await textOf(words));
      if (causes.length === 0) {
        throw new LabError(
          "No known webhook error is in this text.",
          "Paste the whole message, or run `hooklab doctor` on the cluster.",
        );
      }
      if (json) printJson({ causes });
      else print(formatCauses(causes));
    });
  withExamples(
    command,
    "hooklab explain 'x509: certificate signed by unknown authority'",
    "kubectl apply -f pod.yaml 2>&1 | hooklab explain",
  );
}

async function textOf(words: string[]): Promise<string> {
  const given = words.join(" ");
  const isPiped = given === "-" || (words.length === 0 && !process.stdin.isTTY);
  const text = isPiped ? await (await import("../lab/manifests/read.js")).readStdin() : given;
  if (text.trim()) return text;
  throw new LabError(
    "There is no text to explain.",
    "Give the error as an argument, or pipe it in with 2>&1.",
  );
}
