import { counted } from "../../output/counted.js";
import { colour, printable } from "../../output/terminal.js";
import { ENFORCEMENTS, type Enforcement } from "../model.js";
import { describeObject, ENFORCEMENT_LABELS, withPolicy } from "../wording.js";
import type { CheckResult } from "./check.js";

export const CHECK_FORMATS = {
  terminal: asText,
  json: asJson,
  junit: asJunit,
  github: asAnnotations,
} as const;
export type CheckFormat = keyof typeof CHECK_FORMATS;

export function countFindings({ objects }: CheckResult): Record<Enforcement, number> {
  const counts = { deny: 0, warn: 0, dryrun: 0 };
  for (const { findings } of objects) for (const { enforcement } of findings) counts[enforcement]++;
  return counts;
}

function summarise(result: CheckResult): string {
  const counts = countFindings(result);
  const nouns = { deny: "violation", warn: "warning", dryrun: "dry-run violation" };
  const parts = ENFORCEMENTS.filter((level) => counts[level] > 0).map((level) =>
    counted(counts[level], nouns[level]),
  );
  if (result.errors.length > 0) parts.push(counted(result.errors.length, "error"));
  return `${counted(result.objects.length, "object")} in ${counted(result.files, "file")}: ${parts.join(", ") || "no violations"}`;
}

function asText(result: CheckResult): string {
  const lines: string[] = [];
  for (const checked of result.objects) {
    if (checked.findings.length === 0) continue;
    lines.push(
      `${colour.bold(`${printable(checked.file)}:${checked.line}`)}  ${printable(describeObject(checked))}`,
    );
    for (const finding of checked.findings) {
      lines.push(`  ${ENFORCEMENT_LABELS[finding.enforcement]}  ${printable(withPolicy(finding))}`);
    }
  }
  return [...lines, ...(lines.length > 0 ? [""] : []), summarise(result)].join("\n");
}

function asJson({ objects, files, errors }: CheckResult): string {
  const violations = objects.flatMap(({ file, line, apiVersion, kind, namespace, name, findings }) =>
    findings.map(({ policy, enforcement, message }) => ({
      file,
      line,
      apiVersion,
      kind,
      namespace,
      name,
      policy,
      enforcement,
      message,
    })),
  );
  return JSON.stringify({ violations, errors, files, objects: objects.length });
}

async function asJunit({ objects, errors }: CheckResult, failsOn: readonly Enforcement[]): Promise<string> {
  const { formatJunit } = await import("../../output/junit.js");
  const decided = objects.map(({ findings, ...checked }) => {
    const text = (failing: boolean): string | undefined =>
      findings
        .filter(({ enforcement }) => failsOn.includes(enforcement) === failing)
        .map((finding) => `${finding.enforcement}: ${withPolicy(finding)}`)
        .join("\n") || undefined;
    const name = `${describeObject(checked)} (line ${checked.line})`;
    return { name, className: checked.file, file: checked.file, failure: text(true), output: text(false) };
  });
  const failed = errors.map(({ file, message }) => ({ name: file, className: file, file, error: message }));
  return formatJunit([{ name: "hooklab policy check", cases: [...decided, ...failed] }]).trimEnd();
}

/** GitHub Actions workflow commands, which it shows on the lines of a pull request. */
function asAnnotations(result: CheckResult): string {
  const commands = { deny: "error", warn: "warning", dryrun: "notice" };
  const escaped = (text: string, special: RegExp): string =>
    printable(text.replace(special, encodeURIComponent));
  const annotate = (command: string, properties: Record<string, string | number>, text: string): string => {
    const listed = Object.entries(properties).map(
      ([key, value]) => `${key}=${escaped(`${value}`, /[%\r\n:,]/g)}`,
    );
    return `::${command} ${listed.join(",")}::${escaped(text, /[%\r\n]/g)}`;
  };
  return [
    ...result.objects.flatMap(({ findings, ...checked }) =>
      findings.map(({ enforcement, policy, message }) =>
        annotate(
          commands[enforcement],
          { file: checked.file, line: checked.line, title: policy },
          `${describeObject(checked)}: ${message}`,
        ),
      ),
    ),
    ...result.errors.map(({ file, line = 1, message }) => annotate("error", { file, line }, message)),
    summarise(result),
  ].join("\n");
}
