import type { Command } from "commander";
import { counted } from "../../lab/output/counted.js";
import { print } from "../../lab/output/terminal.js";
import { CHECK_FORMATS, type CheckFormat, countFindings } from "../../lab/policy/check/report.js";
import type { Enforcement } from "../../lab/policy/model.js";
import { repeated, withExamples } from "../support/options.js";
import { printNotice, printProblem, withFormats, withNetworkSwitch, withPolicyFolder } from "./options.js";
import { showProgress } from "./progress.js";

interface Options {
  policy: string;
  output: CheckFormat;
  namespace: string;
  inventory?: string[];
  ignore?: string[];
  failOnWarn?: boolean;
  allowNetwork?: boolean;
}

export function defineCheck(command: Command): void {
  withPolicyFolder(command)
    .argument("<path...>", "manifests: files, folders, or - for standard input")
    .option("-n, --namespace <name>", "the namespace of objects that name none", "default")
    .option(
      "--inventory <path>",
      "manifests that policies can see but that are not checked (repeatable)",
      repeated,
    )
    .option("--ignore <glob>", "leave out files such as values.yaml or 'charts/**' (repeatable)", repeated)
    .option("--fail-on-warn", "exit with 1 on warnings too")
    .action(check);
  withFormats(withNetworkSwitch(command), Object.keys(CHECK_FORMATS));
  withExamples(
    command,
    "hooklab policy check deploy/",
    "helm template . | hooklab policy check --policy ../policy -",
    "hooklab policy check --output github deploy/",
  );
}

async function check(paths: string[], options: Options): Promise<void> {
  const [{ loadPolicies }, { checkManifests }] = await Promise.all([
    import("../../lab/policy/sources/load.js"),
    import("../../lab/policy/check/check.js"),
  ]);
  const set = loadPolicies(options.policy);
  for (const notice of set.notices) printNotice(notice);
  const progress = showProgress();
  const result = await checkManifests(set, paths, {
    ...options,
    isIgnored: options.ignore && (await matcherFor(options.ignore)),
    onPrint: printNotice,
    onProgress: ({ files, totalFiles, objects }) =>
      progress.update(`${counted(objects, "object")}, file ${files + 1} of ${totalFiles}`),
  }).finally(progress.stop);

  const failsOn: Enforcement[] = options.failOnWarn ? ["deny", "warn"] : ["deny"];
  const counts = countFindings(result);
  process.exitCode = result.errors.length > 0 ? 2 : Number(failsOn.some((level) => counts[level] > 0));
  for (const error of result.errors) printProblem(error);
  print(await CHECK_FORMATS[options.output](result, failsOn));
}

/** As in .gitignore, a pattern fits at any depth, and a folder's name covers what is in it. */
async function matcherFor(patterns: string[]): Promise<(file: string) => boolean> {
  const { default: picomatch } = await import("picomatch");
  const bare = patterns.map((pattern) => pattern.replace(/^\.?\/|\/$/g, ""));
  const fits = picomatch(
    bare.flatMap((pattern) => [`**/${pattern}`, `**/${pattern}/**`]),
    { dot: true },
  );
  return (file) => fits(file.replace(/^(\.{0,2}\/)+/, ""));
}
