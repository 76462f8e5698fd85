import { colour, printable, printableBlock } from "../../output/terminal.js";
import type { TestResult } from "./result.js";

export const TEST_FORMATS = { terminal: asText, json: asJson, junit: asJunit } as const;
export type TestFormat = keyof typeof TEST_FORMATS;

function countOutcomes(results: readonly TestResult[]): Record<TestResult["outcome"], number> {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const { outcome } of results) counts[outcome]++;
  return counts;
}

function asText(results: readonly TestResult[], verbose: boolean): string {
  const labels = { passed: colour.green("pass"), failed: colour.red("FAIL"), skipped: colour.yellow("skip") };
  const lines = results
    .filter(({ outcome }) => verbose || outcome === "failed")
    .flatMap(({ outcome, file, line, name, message, output }) => [
      `${labels[outcome]}  ${printable(`${file}:${line}  ${name}`)}`,
      ...[message, output].flatMap((text) => (text ? printableBlock(text, "      ") : [])),
    ]);
  const { passed, failed, skipped } = countOutcomes(results);
  const summary = `${passed} passed, ${failed} failed${skipped > 0 ? `, ${skipped} skipped` : ""}`;
  return [...lines, ...(lines.length > 0 ? [""] : []), summary].join("\n");
}

function asJson(results: readonly TestResult[]): string {
  return JSON.stringify({ ...countOutcomes(results), tests: results });
}

async function asJunit(results: readonly TestResult[]): Promise<string> {
  const { formatJunit } = await import("../../output/junit.js");
  const cases = results.map(({ file, name, outcome, message, output }) => ({
    name,
    className: file,
    file,
    failure: message,
    skipped: outcome === "skipped",
    output,
  }));
  return formatJunit([{ name: "hooklab policy test", cases }]).trimEnd();
}
