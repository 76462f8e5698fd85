/** One Rego unit test, or one case of a suite. */
export interface TestResult {
  file: string;
  line: number;
  name: string;
  outcome: "passed" | "failed" | "skipped";
  message?: string;
  /** What it printed. */
  output?: string;
}
