import junit, { type Builder } from "junit-report-builder";
import { printableBlock } from "./terminal.js";

export interface JunitSuite {
  name: string;
  cases: JunitCase[];
}

/** A case passes unless it has a `failure` (a wrong result), an `error` (it could not run) or is `skipped`. */
export interface JunitCase {
  name: string;
  /** The suite's name unless given. */
  className?: string;
  file?: string;
  ms?: number;
  failure?: string;
  error?: string;
  skipped?: boolean;
  output?: string;
}

/** A JUnit XML report, as CI systems read it. */
export function formatJunit(suites: readonly JunitSuite[]): string {
  // The package's types describe an ES module, but it is CommonJS.
  const report = (junit as unknown as Builder).newBuilder();
  for (const { name, cases } of suites) {
    const suite = report.testSuite().name(xmlText(name));
    for (const result of cases) {
      const testCase = suite
        .testCase()
        .className(xmlText(result.className ?? name))
        .name(xmlText(result.name));
      if (result.file) testCase.file(xmlText(result.file));
      if (result.ms !== undefined) testCase.time(Math.round(result.ms) / 1000);
      if (result.error !== undefined) testCase.error(xmlText(result.error));
      else if (result.failure !== undefined) testCase.failure(xmlText(result.failure));
      else if (result.skipped) testCase.skipped();
      if (result.output) testCase.standardOutput(xmlText(result.output));
    }
  }
  return `${report.build()}\n`;
}

/** XML has no way to write control characters or half of a surrogate pair. */
function xmlText(text: string): string {
  return printableBlock(text).replace(/[\p{Cs}\ufffe\uffff]/gu, "\ufffd");
}
