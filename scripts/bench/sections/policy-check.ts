import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { findExecutable, pathFolders } from "../../../lab/programs/executables.js";
import { LabError } from "../../../lab/system/errors.js";
import { CLI } from "../../../lab/system/package-files.js";
import { createScratchDirectory } from "../../../lab/system/scratch-directory.js";
import type { Figure } from "../figure.js";
import { POLICY, writeManifests } from "../policy/fixtures.js";
import { medians, timeCommand } from "../timing.js";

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
  { name: "one file of 10,000 documents", count: 10_000, perFile: 10_000, runs: 1, target: { faster: 3 } },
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
  const ours = [process.execPath, CLI, "policy", "check", folder];
  const theirs = [conftest, "test", "--no-color", folder];
  const found = await messagesOf(ours, cwd, /\[main\] (.*)/g);
  if (!found || found !== (await messagesOf(theirs, cwd, / - main - (.*)/g))) {
    throw new LabError(`On ${name}, hooklab and conftest gave different messages.`);
  }
  const times = await medians(runs, {
    ours: () => timeCommand(ours, { cwd }, 1),
    theirs: () => timeCommand(theirs, { cwd }, 1),
  });
  const peer = { name: "conftest, one package", value: times.theirs };
  return { name: `\`policy check\`, ${name}`, ours: times.ours, unit: "ms", peer, target };
}

async function messagesOf([command = "", ...args]: string[], cwd: string, line: RegExp): Promise<string> {
  const { stdout } = await execa(command, args, { cwd, reject: false });
  return [...stdout.matchAll(line)]
    .map(([, message]) => message)
    .sort()
    .join("\n");
}
