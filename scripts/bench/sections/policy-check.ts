import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { findExecutable, pathFolders } from "../../../lab/programs/executables.js";
import { percentile } from "../../../lab/system/clock.js";
import { LabError } from "../../../lab/system/errors.js";
import { packageFile } from "../../../lab/system/package-files.js";
import { createScratchDirectory } from "../../../lab/system/scratch-directory.js";
import type { Figure } from "../figure.js";
import { POLICY, writeManifests } from "../policy/fixtures.js";

interface Size {
  name: string;
  count: number;
  perFile: number;
  runs: number;
  target?: Figure["target"];
}

const SIZES: Size[] = [
  { name: "one file", count: 1, perFile: 1, runs: 7 },
  { name: "2,000 files", count: 2000, perFile: 1, runs: 7, target: { faster: 2 } },
  { name: "20,000 files", count: 20_000, perFile: 1, runs: 3, target: { faster: 3 } },
  { name: "one file of 20,000 documents", count: 20_000, perFile: 20_000, runs: 1, target: { faster: 3 } },
];

/** Whole runs of both commands, taken in turn, on the same policy file and manifests. */
export async function measure(): Promise<Figure[]> {
  const conftest = findExecutable("conftest", pathFolders());
  if (!conftest)
    throw new LabError("conftest is not installed.", "Install it from conda-forge or conftest.dev.");
  const scratch = createScratchDirectory();
  try {
    mkdirSync(join(scratch.path, "policy"));
    writeFileSync(join(scratch.path, "policy/main.rego"), POLICY);
    const figures: Figure[] = [];
    for (const size of SIZES) figures.push(await compareOn(size, conftest, scratch.path));
    return figures;
  } finally {
    scratch.remove();
  }
}

async function compareOn(
  { name, count, perFile, runs, target }: Size,
  conftest: string,
  cwd: string,
): Promise<Figure> {
  const folder = `manifests-${count}-${perFile}`;
  writeManifests(join(cwd, folder), count, perFile);
  const run = (file: string, args: string[]): Promise<{ stdout: string; durationMs: number }> =>
    execa(file, [...args, folder], { cwd, reject: false });
  const times: Record<"ours" | "theirs", number[]> = { ours: [], theirs: [] };
  for (let round = 0; round < runs; round++) {
    const ours = await run(process.execPath, [packageFile("dist/scripts/hooklab.js"), "policy", "check"]);
    const theirs = await run(conftest, ["test", "--no-color"]);
    const [found, expected] = [
      messagesIn(ours.stdout, /\[main\] (.*)/g),
      messagesIn(theirs.stdout, / - main - (.*)/g),
    ];
    if (!expected || found !== expected)
      throw new LabError(`On ${name}, hooklab and conftest gave different messages.`);
    times.ours.push(ours.durationMs);
    times.theirs.push(theirs.durationMs);
  }
  const peer = { name: "conftest, one package", value: percentile(times.theirs, 0.5) };
  return { name: `\`policy check\`, ${name}`, ours: percentile(times.ours, 0.5), unit: "ms", peer, target };
}

function messagesIn(output: string, line: RegExp): string {
  return [...output.matchAll(line)]
    .map(([, message]) => message)
    .sort()
    .join("\n");
}
