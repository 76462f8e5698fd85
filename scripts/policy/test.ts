import type { Command } from "commander";
import { print } from "../../lab/output/terminal.js";
import { TEST_FORMATS, type TestFormat } from "../../lab/policy/testing/report.js";
import { withExamples } from "../support/options.js";
import { printNotice, withFormats, withNetworkSwitch, withPolicyFolder } from "./options.js";

interface Options {
  policy: string;
  output: TestFormat;
  verbose?: boolean;
  allowNetwork?: boolean;
}

export function defineTest(command: Command): void {
  withPolicyFolder(command)
    .argument("[path...]", "run only the tests in these folders or files")
    .option("-v, --verbose", "list every test, not only failures")
    .action(test);
  withFormats(withNetworkSwitch(command), Object.keys(TEST_FORMATS));
  withExamples(
    command,
    "hooklab policy test",
    "hooklab policy test policy/required-labels",
    "hooklab policy test --verbose library/general/suite.yaml",
  );
}

async function test(
  paths: string[],
  { policy, output, verbose = false, allowNetwork }: Options,
): Promise<void> {
  const { runPolicyTests } = await import("../../lab/policy/testing/run-tests.js");
  const { expectPolicyFolder } = await import("../../lab/policy/sources/files.js");
  if (paths.length === 0) expectPolicyFolder(policy);
  const results = await runPolicyTests(paths.length > 0 ? paths : [policy], {
    folder: policy,
    allowNetwork,
    onPrint: printNotice,
  });
  process.exitCode = Number(results.some(({ outcome }) => outcome === "failed"));
  print(await TEST_FORMATS[output](results, verbose));
}
