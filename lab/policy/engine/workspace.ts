import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringifyExactly } from "../../authoring/large-integers.js";
import { requirePrograms } from "../../programs/programs.js";
import { createScratchDirectory, type ScratchDirectory } from "../../system/scratch-directory.js";
import type { RegoModule } from "../model.js";
import { importKeywords, usesTemplateStrings } from "../sources/rego-text.js";
import { describeProblems, moduleId, type OpaProblem, RegoError, regoError } from "./opa-errors.js";

/** All that one run of OPA loads. */
export interface Program {
  modules: RegoModule[];
  data: Record<string, unknown>;
  /** The flags that choose the Rego version. */
  flags: string[];
}

export interface OpaOptions {
  /** Whether policies may call `http.send` and the like. */
  allowNetwork?: boolean;
  /** Gets what policies `print`. */
  onPrint?(text: string): void;
}

/** OPA's v0 mode reads both versions once keywords are imported, except for template strings. */
export function toProgram(modules: readonly RegoModule[], data: Record<string, unknown>): Program {
  if (modules.some(({ text }) => usesTemplateStrings(text)))
    return { modules: [...modules], data, flags: [] };
  const compatible = modules.map((module) => ({ ...module, text: importKeywords(module.text) }));
  return { modules: compatible, data, flags: ["--v0-compatible"] };
}

export async function findOpa(): Promise<string> {
  return (await requirePrograms("opa")).opa;
}

/** What to pass to OPA, from inside the folder that `writeProgram` made. */
export const PROGRAM_PATHS: string[] = ["rego", "data.json"];

export function writeProgram({ modules, data }: Program): ScratchDirectory {
  const scratch = createScratchDirectory();
  mkdirSync(join(scratch.path, "rego"));
  for (const [index, { text }] of modules.entries()) writeFileSync(join(scratch.path, moduleId(index)), text);
  writeFileSync(join(scratch.path, "data.json"), stringifyExactly(data));
  return scratch;
}

/** `opa.runtime().env` shows a policy the environment, so it gets ours only along with the network. */
export function opaEnvironment({ allowNetwork }: OpaOptions): NodeJS.ProcessEnv {
  return allowNetwork ? process.env : {};
}

/** Runs an OPA subcommand to its end, whatever its exit status. */
export async function runOpa(
  args: string[],
  cwd: string,
  options: OpaOptions = {},
): Promise<Record<"stdout" | "stderr", string>> {
  const opa = await findOpa();
  // By default Go collects garbage several times while OPA is still starting.
  const env = { ...opaEnvironment(options), GOGC: "400" };
  const settings = { cwd, env, maxBuffer: Number.POSITIVE_INFINITY };
  return new Promise((resolve) => {
    execFile(opa, args, settings, (error, stdout, stderr) =>
      resolve({ stdout, stderr: stderr || (stdout ? "" : (error?.message ?? "")) }),
    );
  });
}

// The schema functions fetch a remote `$ref`.
const NETWORK_BUILTINS = ["http.send", "net.lookup_ip_addr", "json.match_schema", "json.verify_schema"];
// A call cannot be written without one of these, so most folders are spared the extra run of OPA.
const MAY_USE_NETWORK = /\b(?:http\.send|net\.lookup|json\.\w+_schema|(?:http|net|json)\[)/;

/** Throws when a module calls a built-in that reaches the network. The server has no flag for this. */
export async function refuseNetworkUse(program: Program, { allowNetwork }: OpaOptions): Promise<void> {
  if (allowNetwork || !program.modules.some(({ text }) => MAY_USE_NETWORK.test(text))) return;
  const scratch = writeProgram(program);
  try {
    const current = await runOpa(["capabilities", "--current", ...program.flags], scratch.path);
    const capabilities = JSON.parse(current.stdout) as { builtins: { name: string }[] };
    const builtins = capabilities.builtins.filter(({ name }) => !NETWORK_BUILTINS.includes(name));
    writeFileSync(
      join(scratch.path, "allowed.json"),
      JSON.stringify({ ...capabilities, builtins, allow_net: [] }),
    );
    const args = ["check", "--format=json", "--capabilities=allowed.json", ...program.flags, "rego"];
    const { stdout, stderr } = await runOpa(args, scratch.path);
    if (stdout + stderr === "") return;
    const { errors } = JSON.parse(stdout || stderr) as { errors: OpaProblem[] };
    const problem = regoError(describeProblems(errors), program.modules);
    const used = NETWORK_BUILTINS.find((name) => problem.message.split("\n")[0]?.includes(name));
    if (!used) throw problem;
    throw new RegoError(
      `${problem.file}:${problem.line}: ${used} can reach the network, which policies may not do`,
      "Pass --allow-network if you trust this policy.",
      problem.file,
      problem.line,
    );
  } finally {
    scratch.remove();
  }
}
