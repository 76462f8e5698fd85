import { basename, dirname, extname, isAbsolute, join } from "node:path";
import { z } from "zod";
import { checkRequest } from "../faults/request.js";
import { normaliseText } from "../manifests/document.js";
import { readManifests, readText } from "../manifests/read.js";
import { parseYaml } from "../manifests/yaml.js";
import { parseDuration } from "../system/duration.js";
import { errorAt, LabError } from "../system/errors.js";
import type { Scenario } from "./scenario.js";

// Every request is kept for the report. These bound it at 30,000.
const LONGEST_FAULT_MS = 300_000;
const MOST_PER_SECOND = 100;

const FORMAT_FIX = "docs/drills.md lists the fields of a drill.";

const duration = z.coerce.string().transform((text, context) => {
  try {
    return parseDuration(text);
  } catch {
    context.addIssue(`"${text}" is not a duration such as 250ms or 2s`);
    return z.NEVER;
  }
});

/** One of these words, in any letter case. */
function word<const Word extends string>(...words: Word[]): z.ZodType<Word> {
  const spelt = (value: unknown): unknown =>
    words.find((known) => known.toLowerCase() === String(value).toLowerCase()) ?? value;
  return z.preprocess(spelt, z.literal(words));
}

const count = z.int().min(0).optional();
const drillFile = z.strictObject({
  name: z.string().min(1).optional(),
  description: z
    .string()
    .nullish()
    .transform((text) => text ?? undefined),
  fault: z.string("expected the name of a fault"),
  hook: z.string().optional(),
  rate: z.number().optional(),
  seed: count,
  delay: duration.optional(),
  failurePolicy: word("Fail", "Ignore").optional(),
  timeoutSeconds: z.int().min(1).max(30).optional(),
  duration: duration.refine((ms) => ms <= LONGEST_FAULT_MS, "expected at most 5m").optional(),
  requestsPerSecond: z.number().min(1).max(MOST_PER_SECOND).optional(),
  requests: z.preprocess((paths) => [paths].flat(), z.array(z.string().min(1)).min(1)).optional(),
  expect: z
    .strictObject({
      outcome: word("refused", "unchecked", "slow", "unaffected").optional(),
      message: z.string().min(1).optional(),
      refused: count,
      wronglyAdmitted: count,
      recoverWithin: duration.optional(),
    })
    .refine((given) => Object.keys(given).length > 0, "expected at least one expectation")
    .optional(),
});

/** The drills in a YAML or JSON file, one for each document. */
export async function readScenarios(file: string): Promise<Scenario[]> {
  const text = readText(file);
  const documents = parseYaml(text, file);
  if (documents.length === 0)
    throw new LabError(`${file}: holds no drill.`, "The shortest is `fault: refuse`.");
  const lines = normaliseText(text).split("\n");
  const stem = basename(file, extname(file));
  const scenarios: Scenario[] = [];
  for (const [index, { value, line }] of documents.entries()) {
    const place = (path: PropertyKey[]): string => `${file}:${lineOf(path, lines, line)}`;
    const name = documents.length > 1 ? `${stem}-${index + 1}` : stem;
    scenarios.push({ name, ...(await scenarioOf(value, dirname(file), place)) });
  }
  return scenarios;
}

async function scenarioOf(
  value: unknown,
  folder: string,
  place: (path: PropertyKey[]) => string,
): Promise<Omit<Scenario, "name">> {
  const { data, error } = drillFile.safeParse(value);
  if (error) {
    // A misspelt field also shows as a missing one. The misspelling is the cause.
    const unknown = error.issues.find((issue) => issue.code === "unrecognized_keys");
    const { path = [], message } = unknown ?? error.issues[0] ?? {};
    const field = unknown ? [...path, ...unknown.keys.slice(0, 1)] : path;
    const cause = unknown ? "a drill has no such field" : message;
    throw new LabError(`${place(field)}: ${z.core.toDotPath(field) || "not a drill"}: ${cause}`, FORMAT_FIX);
  }
  const at = async <T>(field: string, check: () => T): Promise<Awaited<T>> => {
    try {
      return await check();
    } catch (cause) {
      throw errorAt(place([field]), cause);
    }
  };

  const { fault: faultName, hook, rate, seed, delay, duration, requests, expect, ...settings } = data;
  const { name } = await at("fault", () => checkRequest({ name: faultName }));
  const fault = { name };
  // One by one, so that the error has the line of the field at fault.
  const limits = { hook: { hook }, rate: { rate }, seed: { seed }, delay: { delayMs: delay } };
  for (const [field, limit] of Object.entries(limits))
    await at(field, () => checkRequest(Object.assign(fault, limit)));

  const paths = requests?.map((path) => (isAbsolute(path) ? path : join(folder, path)));
  const { recoverWithin, ...expected } = expect ?? {};
  return {
    ...settings,
    fault,
    durationMs: duration,
    requests: paths && (await at("requests", () => readManifests(paths))),
    expect: expect && { ...expected, recoverWithinMs: recoverWithin },
  };
}

/** The line of a field, or of the nearest one above it that is written down. */
function lineOf(path: PropertyKey[], lines: string[], documentLine: number): number {
  return path.reduce<number>((from, key) => {
    const keyOf = (text: string): string | undefined => /^\s*["']?([^\s"':]+)["']?\s*:/.exec(text)?.[1];
    const rest = lines.slice(from - 1);
    const found = rest.findIndex(
      (text, offset) => keyOf(text) === key || (offset > 0 && text.startsWith("---")),
    );
    return found >= 0 && !rest[found]?.startsWith("---") ? from + found : from;
  }, documentLine);
}
