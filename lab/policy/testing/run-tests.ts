import { availableParallelism } from "node:os";
import { listFiles } from "../../manifests/read.js";
import { LabError } from "../../system/errors.js";
import type { OpaOptions } from "../engine/workspace.js";
import { isDataFile, readData } from "../sources/data.js";
import { isRegoFile, POLICY_FILE } from "../sources/load.js";
import type { TestResult } from "./result.js";
import { readSuite, runSuiteTest } from "./suites.js";
import { runUnitTests } from "./unit-tests.js";

/** Runs the Rego unit tests and the gator suites under these paths. Finding none is an error. */
export async function runPolicyTests(
  paths: readonly string[],
  options: OpaOptions = {},
): Promise<TestResult[]> {
  const files = listFiles(paths, POLICY_FILE);
  const data = Object.assign({}, ...paths.map((path) => readData(path, listFiles([path], POLICY_FILE))));
  const suiteTests = files.filter((file) => !isRegoFile(file) && !isDataFile(file)).flatMap(readSuite);
  const found = [await runUnitTests(files.filter(isRegoFile), data, options)];

  // The workers share one iterator, so each test is taken once.
  const queue = suiteTests.entries();
  const work = async (): Promise<void> => {
    for (const [index, test] of queue) found[index + 1] = await runSuiteTest(test, options);
  };
  await Promise.all(Array.from({ length: Math.min(availableParallelism(), 8) }, work));

  const results = found.flat();
  if (results.length > 0) return results;
  throw new LabError(
    `No tests in ${paths.join(", ")}.`,
    "Add `test_` rules in a src_test.rego, or a gator suite.yaml.",
  );
}
