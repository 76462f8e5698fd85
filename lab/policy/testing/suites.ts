import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import { isObject } from "../../authoring/json.js";
import type { Manifest } from "../../cluster/objects.js";
import { errorAt, type Place } from "../../manifests/limits.js";
import { parseManifests } from "../../manifests/parse.js";
import { readText } from "../../manifests/read.js";
import { parseYaml } from "../../manifests/yaml.js";
import { describeError, LabError } from "../../system/errors.js";
import { Engine } from "../engine/engine.js";
import type { OpaOptions } from "../engine/workspace.js";
import { Inventory } from "../inventory.js";
import { isNamespace } from "../match.js";
import type { Constraint, Policy } from "../model.js";
import { type Review, reviewOf, reviewOfRequest } from "../review.js";
import { FLAG, fields, listOf, onlyFields, type Schema, TEXT } from "../schema.js";
import { expectShape, readConstraint } from "../sources/constraints.js";
import { readTemplate } from "../sources/templates.js";
import { type Assertion, findBreach } from "./assertions.js";
import type { TestResult } from "./result.js";

interface SuiteCase {
  name?: string;
  skip?: boolean;
  object: string;
  inventory?: string[];
  assertions: Assertion[];
}

/** One entry of a gator suite's `tests`, with the place of its suite. */
interface SuiteTest extends Place {
  name?: string;
  skip?: boolean;
  template: string;
  constraint: string;
  /** The Constraint is expected to be refused. */
  invalid?: boolean;
  expansion?: string;
  cases?: SuiteCase[];
}

const CASE_SCHEMA: Schema = fields(
  {
    object: TEXT,
    skip: FLAG,
    inventory: listOf(TEXT),
    assertions: listOf(onlyFields({ violations: {}, message: TEXT })),
  },
  "object",
  "assertions",
);
const SUITE_SCHEMA: Schema = fields({
  tests: listOf(
    fields(
      { template: TEXT, constraint: TEXT, skip: FLAG, cases: listOf(CASE_SCHEMA) },
      "template",
      "constraint",
    ),
  ),
});

/** Runs the gator suites in these YAML files, several tests at a time. */
export async function runSuites(files: readonly string[], options: OpaOptions): Promise<TestResult[]> {
  const found: TestResult[][] = [];
  // The workers share one iterator, so each test is taken once.
  const queue = files.flatMap(readSuite).entries();
  const work = async (): Promise<void> => {
    for (const [index, test] of queue) found[index] = await runSuiteTest(test, options);
  };
  await Promise.all(Array.from({ length: Math.min(availableParallelism(), 8) }, work));
  return found.flat();
}

function readSuite(file: string): SuiteTest[] {
  return parseYaml(readText(file), file).flatMap(({ value, line }) => {
    if (!isObject(value)) return [];
    if (value.kind !== "Suite") {
      if (!`${value.apiVersion}`.startsWith("test.gatekeeper.sh/")) return [];
      throw errorAt({ file, line }, "a gator suite must have `kind: Suite`", "Correct that field.");
    }
    expectShape(value, SUITE_SCHEMA, "Suite", { file, line });
    return ((value.tests ?? []) as SuiteTest[]).map((test) => ({
      ...test,
      file,
      line,
      skip: test.skip || value.skip === true,
    }));
  });
}

/** Runs each case on an OPA that holds only this test's template, as gator does. */
async function runSuiteTest(test: SuiteTest, options: OpaOptions): Promise<TestResult[]> {
  const { file, line, name = test.constraint, cases = [] } = test;
  const result = (title: string, outcome: TestResult["outcome"], message?: string): TestResult => ({
    file,
    line,
    name: title,
    outcome,
    message,
  });
  const titleOf = (item: SuiteCase): string => `${name}/${item.name ?? item.object}`;
  if (test.skip) return cases.map((item) => result(titleOf(item), "skipped"));

  let engine: Engine | undefined;
  try {
    if (test.expansion) throw new LabError("ExpansionTemplates are not supported: run this test with gator");
    const templateFile = join(dirname(file), test.template);
    const policy = readTemplate(readOne(test, test.template), readText(templateFile));
    const constraint = loadConstraint(test, policy);
    if (!constraint) return [result(name, "passed")];
    const set = {
      policies: [policy],
      constraints: [constraint],
      modules: policy.modules,
      data: {},
      notices: [],
    };
    engine = Engine.start(set, "check", options);
    await engine.server;
    const results: TestResult[] = [];
    for (const item of cases) {
      const breach = item.skip
        ? undefined
        : await runCase(engine, test, item).catch((error) => describeError(error).message);
      results.push(result(titleOf(item), item.skip ? "skipped" : breach ? "failed" : "passed", breach));
    }
    return results;
  } catch (error) {
    return [result(name, "failed", describeError(error).message)];
  } finally {
    await engine?.close();
  }
}

/** Undefined when the test expects the Constraint to be refused, and it is. */
function loadConstraint(test: SuiteTest, policy: Policy): Constraint | undefined {
  const manifest = readOne(test, test.constraint);
  if (manifest.object.kind !== policy.kind) {
    throw errorAt(
      manifest,
      `is a ${manifest.object.kind}, but the template defines ${policy.kind}`,
      "Make them agree.",
    );
  }
  if (!test.invalid) return readConstraint(manifest, policy);
  try {
    readConstraint(manifest, policy);
  } catch {
    return undefined;
  }
  throw new LabError("expected the Constraint to be invalid, but it fits its template");
}

async function runCase(engine: Engine, test: SuiteTest, item: SuiteCase): Promise<string | undefined> {
  if (item.assertions.length === 0) return "the case has no assertions";
  const { object } = readOne(test, item.object);
  const review =
    object.kind === "AdmissionReview"
      ? reviewOfRequest((object.request ?? {}) as Review)
      : reviewOf(object, "");
  if (!review.object?.kind || !review.object.apiVersion)
    return "the request has no object with `apiVersion` and `kind`";
  const others = (item.inventory ?? [])
    .flatMap((path) => readAll(test, path))
    .map((manifest) => manifest.object);
  const inventory = new Inventory();
  for (const other of others) inventory.add(other);
  const namespace = review.object.metadata?.namespace;
  const namespaceObject = others.find((other) => isNamespace(other) && other.metadata?.name === namespace);
  const messages = (await engine.decide({ review, namespaceObject }, { inventory })).map(
    ({ message }) => message,
  );
  return item.assertions.map((assertion) => findBreach(assertion, messages)).find(Boolean);
}

function readAll(test: SuiteTest, path: string): Manifest[] {
  const file = join(dirname(test.file), path);
  return parseManifests(readText(file), file);
}

function readOne(test: SuiteTest, path: string): Manifest {
  const found = readAll(test, path);
  if (found.length === 1 && found[0]) return found[0];
  throw new LabError(`${path} must hold one object, but holds ${found.length}`);
}
