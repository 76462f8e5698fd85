import { writeFileSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { globSync } from "tinyglobby";
import type { ConfigSources } from "../external/config-files.js";
import { programFiles } from "../external/program-files.js";
import { listFiles, readStdin } from "../manifests/read.js";
import { findEntry } from "../runner/entries.js";
import { LabError } from "../system/errors.js";
import { appendingEdit, type Edit, saveMark } from "./edit.js";
import { writeMarkingWebhook } from "./module-edit.js";
import { ScratchCopy } from "./scratch-copy.js";

/** What to measure. Relative paths start from the working folder. */
export interface SubjectOptions extends ConfigSources {
  /** A webhook file or its folder. */
  path?: string;
  exec?: string;
  watch?: string[];
  policy?: string;
  /** The file to edit, where it is not the one that would be chosen. */
  edit?: string;
}

/** The user's code in a scratch copy, ready to run and to be edited. */
export interface Subject {
  copy: ScratchCopy;
  cwd: string;
  /** What `dev` is given to serve it. */
  args: string[];
  /** Where its examples are. */
  folders: string[];
  /** For TypeScript: the file that is served, and an edit that is sure to show. */
  module?: { file: string; edit: Edit; mark: string };
  /** For other code: the files to look through for a message to edit. */
  sources: string[];
  /** An edit to try when none of those will do. */
  lastResort?: Edit;
  /** A program's configuration, in the copy. */
  config: ConfigSources;
}

export async function prepareSubject(options: SubjectOptions): Promise<Subject> {
  const { path, exec, policy } = options;
  if ([path, exec, policy].filter((given) => given !== undefined).length > 1) {
    throw new LabError("cycle measures one webhook at a time.", "Give one of a path, --exec and --policy.");
  }
  const entry = exec === undefined && policy === undefined ? findEntry(path ?? ".") : undefined;
  const home = entry ? dirname(entry) : resolve(policy ?? ".");
  const copy = new ScratchCopy([home], process.cwd());
  try {
    const base = { copy, cwd: copy.pathOf("."), folders: [copy.pathOf(home)], sources: [], config: {} };
    const chosen = options.edit === undefined ? undefined : editable(copy, options.edit);
    if (entry) return { ...base, ...prepareModule(copy.pathOf(entry), chosen) };
    const found =
      policy === undefined ? await prepareProgram(copy, options) : preparePolicy(copy.pathOf(policy));
    const sources = chosen ? [chosen] : found.sources.filter((file) => copy.holds(file));
    return { ...base, ...found, sources };
  } catch (error) {
    copy.remove();
    throw error;
  }
}

function prepareModule(entry: string, chosen = entry): Pick<Subject, "args" | "module"> {
  const file = writeMarkingWebhook(entry);
  const edit = appendingEdit(chosen);
  return { args: [file], module: { file, edit, mark: saveMark(edit).mark } };
}

function preparePolicy(folder: string): Pick<Subject, "args" | "sources" | "lastResort"> {
  const sources = listFiles([folder], /(?<!_test)\.(rego|ya?ml)$/i).filter(
    (file) => !file.includes("/examples/"),
  );
  const lastResort = {
    file: join(folder, "hooklab-cycle.rego"),
    before: 'package hooklab_cycle\n\nimport rego.v1\n\ndeny contains "',
    after: '" if true\n',
  };
  return { args: ["--policy", folder], sources, lastResort };
}

async function prepareProgram(
  copy: ScratchCopy,
  { exec = "", config: given = [], watch = [], ...options }: SubjectOptions,
): Promise<Pick<Subject, "args" | "sources" | "config" | "folders">> {
  if (given.includes("-")) writeFileSync(copy.own("stdin.yaml"), await readStdin());
  const config = given.map((path) => (path === "-" ? copy.own("stdin.yaml") : copy.pathOf(path)));
  const [authenticationWebhook, authorizationWebhook] = [
    options.authenticationWebhook,
    options.authorizationWebhook,
  ].map((file) => file && copy.pathOf(file));
  const { reviewVersion } = options;
  const files = [...config, authenticationWebhook, authorizationWebhook].filter((file) => file !== undefined);
  const patterns = watch.map((pattern) => (isAbsolute(pattern) ? copy.pathOf(pattern) : pattern));
  const { folders, holds } = programFiles(watch);
  const sources = folders
    .flatMap((cwd) => globSync("**", { cwd, absolute: true, ignore: "**/node_modules" }))
    .filter(holds);
  return {
    args: [
      "--exec",
      exec,
      ...config.flatMap((path) => ["--config", path]),
      ...(authenticationWebhook ? ["--authentication-webhook", authenticationWebhook] : []),
      ...(authorizationWebhook ? ["--authorization-webhook", authorizationWebhook] : []),
      ...(reviewVersion ? ["--review-version", reviewVersion] : []),
      ...patterns.flatMap((glob) => ["--watch", glob]),
    ],
    sources: sources.map((file) => copy.pathOf(file)),
    config: { config, authenticationWebhook, authorizationWebhook, reviewVersion },
    folders: [...new Set([copy.pathOf("."), ...files.map((path) => dirname(path))])],
  };
}

function editable(copy: ScratchCopy, file: string): string {
  if (copy.holds(copy.pathOf(file))) return copy.pathOf(file);
  throw new LabError(
    `--edit ${file} is not a file in the webhook's folder.`,
    "Name a file there that the webhook uses.",
  );
}
