import { describeProblems, type OpaProblem, regoError, withUserPlaces } from "../engine/opa-errors.js";
import {
  type OpaOptions,
  PROGRAM_PATHS,
  refuseNetworkUse,
  runOpa,
  toProgram,
  writeProgram,
} from "../engine/workspace.js";
import type { RegoModule } from "../model.js";
import { readPackages } from "../sources/packages.js";
import { withConftestFunctions } from "./conftest-functions.js";
import type { TestResult } from "./result.js";

/** One entry of `opa test --format json`. */
interface OpaTestResult {
  location: { file: string; row: number };
  name: string;
  fail?: boolean;
  skip?: boolean;
  error?: OpaProblem;
  /** Base64. */
  output?: string;
}

/** Runs the `test_` rules of these Rego files with `opa test`. */
export async function runUnitTests(
  files: readonly string[],
  data: Record<string, unknown>,
  options: OpaOptions,
): Promise<TestResult[]> {
  const modules = readPackages(files).flatMap(withConftestFunctions);
  if (modules.length === 0) return [];
  const program = toProgram(modules, data);
  await refuseNetworkUse(program, options);
  const scratch = writeProgram(program);
  try {
    const args = ["test", "--format=json", "--timeout=60s", ...program.flags, ...PROGRAM_PATHS];
    const { stdout, stderr } = await runOpa(args, scratch.path, options);
    if (!/^(\[|null)/.test(stdout)) throw regoError(stderr || stdout, modules);
    const results = (JSON.parse(stdout) ?? []) as OpaTestResult[];
    return results
      .map((result) => toResult(result, modules))
      .sort((a, b) => (a.file === b.file ? a.line - b.line : a.file < b.file ? -1 : 1));
  } finally {
    scratch.remove();
  }
}

function toResult(result: OpaTestResult, modules: readonly RegoModule[]): TestResult {
  const { location, name, fail, skip, error, output } = result;
  const module = modules[Number(/(\d+)\.rego$/.exec(location.file)?.[1])];
  return {
    file: module?.file ?? location.file,
    line: location.row,
    name,
    outcome: fail || error ? "failed" : skip ? "skipped" : "passed",
    message: error
      ? withUserPlaces(describeProblems([error]), modules)
      : fail
        ? "the rule is false or undefined"
        : undefined,
    output: output && Buffer.from(output, "base64").toString(),
  };
}
