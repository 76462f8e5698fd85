import { existsSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import { listFiles, readText } from "../../manifests/read.js";
import { LabError } from "../../system/errors.js";
import type { OpaOptions } from "../engine/workspace.js";
import { readData } from "../sources/data.js";
import { isDataFile, isRegoFile, POLICY_FILE } from "../sources/files.js";
import type { TestResult } from "./result.js";
import { runUnitTests } from "./unit-tests.js";

// Zero bytes are let through, so that a suite saved as UTF-16 is an error.
const MAY_BE_SUITE = /test\.gatekeeper\.sh|\0/;

/** Runs the Rego unit tests and the gator suites under these paths. Finding none is an error. */
export async function runPolicyTests(
  paths: readonly string[],
  { folder, ...options }: OpaOptions & { folder?: string } = {},
): Promise<TestResult[]> {
  const files = listFiles(paths, POLICY_FILE);
  // A part of the policy folder needs the libs and data of the whole.
  const roots = new Set(paths.map((path) => (folder && isWithin(folder, path) ? folder : path)));
  const suites = files.filter(
    (file) => !isRegoFile(file) && !isDataFile(file) && MAY_BE_SUITE.test(readText(file)),
  );
  const results = [
    ...(await testRego(files.filter(isRegoFile), [...roots], options)),
    ...(suites.length > 0 ? await (await import("./suites.js")).runSuites(suites, options) : []),
  ];
  if (results.length > 0) return results;
  throw new LabError(
    `No tests in ${paths.join(", ")}.`,
    "Add `test_` rules in a src_test.rego, or a gator suite.yaml.",
  );
}

function isWithin(folder: string, path: string): boolean {
  return existsSync(folder) && relative(folder, path).split(sep)[0] !== "..";
}

/** The results of the tests in `files`, which may use the code and data under `roots`. */
async function testRego(files: string[], roots: string[], options: OpaOptions): Promise<TestResult[]> {
  if (files.length === 0) return [];
  const chosen = new Set(files.map((file) => resolve(file)));
  const data = Object.assign({}, ...roots.map((root) => readData(root, listFiles([root], POLICY_FILE))));
  const others = listFiles(roots, POLICY_FILE).filter(
    (file) => isRegoFile(file) && !chosen.has(resolve(file)),
  );
  const results = await runUnitTests([...files, ...others], data, options);
  return results.filter(({ file }) => chosen.has(resolve(file)));
}
