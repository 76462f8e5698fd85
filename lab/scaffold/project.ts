import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join, resolve } from "node:path";
import { fieldsOf } from "../authoring/json.js";
import { parseJson } from "../calls/redact.js";
import { describeError, LabError } from "../system/errors.js";
import { packageFile } from "../system/package-files.js";
import { ownManifest, packSelf } from "./own-package.js";

export const TEMPLATES = ["validating", "mutating", "authenticating", "authorizing", "converting"] as const;

export type Template = (typeof TEMPLATES)[number];

export interface Project {
  /** Relative to the project's folder. */
  written: string[];
  /** Settings that were there already and are left alone. */
  kept: string[];
  /** What to give npm so that the test runs. */
  install: string[];
}

export const TSCONFIG = {
  compilerOptions: {
    target: "ES2023",
    // As tsx and vitest load code, whether or not package.json says `"type": "module"`.
    module: "Preserve",
    types: ["node"],
    strict: true,
    skipLibCheck: true,
    noEmit: true,
  },
};

const TOOLS = ["@types/node", "typescript", "vitest"];

/** Writes a template into `directory`. It changes no file that exists, and on a clash writes nothing. */
export async function writeProject(directory: string, template: Template): Promise<Project> {
  const exists = (name: string): boolean =>
    lstatSync(join(directory, name), { throwIfNoEntry: false }) !== undefined;
  try {
    const files = readTemplate(template);
    const clashes = [...files.keys()].filter(exists);
    if (clashes.length > 0) {
      throw new LabError(
        `${resolve(directory)} already has ${clashes.join(", ")}. Nothing was written.`,
        "Give a new folder: hooklab init DIR",
      );
    }
    // hooklab is not on the npm registry, where its name could be anyone's, so a copy travels with the project.
    const archive = `vendor/hooklab-${ownManifest.version}.tgz`;
    const present = exists("package.json") ? dependenciesIn(join(directory, "package.json")) : undefined;
    const settings = {
      "package.json": formatJson(newManifest(directory, archive)),
      "tsconfig.json": formatJson(TSCONFIG),
      ".gitignore": "node_modules/\n",
    };
    const kept = Object.keys(settings).filter(exists);
    for (const [name, content] of Object.entries(settings))
      if (!kept.includes(name)) files.set(name, content);
    if (!present?.includes("hooklab") && !exists(archive)) files.set(archive, await packSelf());

    writeAllOrNone(directory, files);
    return { written: [...files.keys()], kept, install: installArguments(present, archive) };
  } catch (cause) {
    if (cause instanceof LabError) throw cause;
    const { message, fix = "Give a folder that you can write to." } = describeError(cause);
    throw new LabError(`Cannot write a project in ${resolve(directory)}: ${message}`, fix, { cause });
  }
}

/** Whether the folder, or a project around it, has installed hooklab, which is then not on PATH. */
export function hasLocalInstall(directory: string): boolean {
  const folders = createRequire(resolve(directory, "webhook.ts")).resolve.paths("hooklab") ?? [];
  return folders.some((folder) => existsSync(join(folder, ".bin/hooklab")));
}

/** Half a project would be a clash for the next attempt. */
function writeAllOrNone(directory: string, files: Map<string, string | Buffer>): void {
  const created: string[] = [];
  try {
    for (const [name, content] of files) {
      const path = join(directory, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, "", { flag: "wx" });
      created.push(path);
      writeFileSync(path, content);
    }
  } catch (error) {
    for (const path of created) rmSync(path);
    throw error;
  }
}

function readTemplate(template: Template): Map<string, string | Buffer> {
  const root = packageFile("templates", template);
  const names = readdirSync(root, { recursive: true, encoding: "utf8" })
    .filter((name) => !name.startsWith(".") && statSync(join(root, name)).isFile())
    .sort();
  return new Map(names.map((name) => [name, readFileSync(join(root, name))]));
}

function newManifest(directory: string, archive: string): object {
  const name = basename(resolve(directory))
    .toLowerCase()
    .replace(/[^a-z\d]+/g, "-")
    .replace(/^-|-$/g, "");
  return {
    // A package called hooklab would import itself in place of the real one.
    name: name === "" || name === "hooklab" ? "webhook" : name,
    private: true,
    type: "module",
    scripts: { dev: "hooklab dev", test: "vitest run", typecheck: "tsc" },
    dependencies: { hooklab: `file:${archive}` },
    devDependencies: Object.fromEntries(TOOLS.map((tool) => [tool, ownManifest.devDependencies[tool]])),
  };
}

function dependenciesIn(manifestFile: string): string[] {
  const { dependencies, devDependencies } = fieldsOf(parseJson(readFileSync(manifestFile, "utf8").trim()));
  return Object.keys({ ...fieldsOf(dependencies), ...fieldsOf(devDependencies) });
}

function installArguments(present: string[] | undefined, archive: string): string[] {
  if (!present) return ["install"];
  const missing = [
    ...(present.includes("hooklab") ? [] : [`./${archive}`]),
    ...TOOLS.filter((tool) => !present.includes(tool)).map(
      (tool) => `${tool}@${ownManifest.devDependencies[tool]}`,
    ),
  ];
  return missing.length > 0 ? ["install", "--save-dev", ...missing] : ["install"];
}

function formatJson(value: object): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
