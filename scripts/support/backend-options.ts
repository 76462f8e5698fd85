import { type Command, Option } from "commander";
import type { ConfigSources } from "../../lab/external/config-files.js";
import type { BackendFactory } from "../../lab/server/backend.js";
import { LabError } from "../../lab/system/errors.js";
import { port, repeated, wholeNumber } from "./options.js";

export interface BackendOptions extends ConfigSources {
  inspect?: number | true;
  exec?: string;
  execPort?: number;
  certDir?: string;
  plain?: boolean;
  watch?: string[];
  upstream?: string;
  policy?: string;
  allowNetwork?: boolean;
}

const DEFAULT_INSPECT_PORT = 9229;

/** Adds the options that choose the code that decides. The command declares `[paths...]` itself. */
export function addBackendOptions(command: Command): Command {
  const anyLanguage = [
    new Option(
      "--exec <command>",
      "run this shell command; it gets PORT, TLS_CERT_FILE, TLS_KEY_FILE and KUBECONFIG",
    ),
    new Option("--upstream <url>", "use a server that is already running").conflicts("exec"),
    new Option(
      "--config <path>",
      "its webhook configurations, CRDs or AuthorizationConfiguration: a file, a folder or -",
    ).argParser(repeated),
    new Option("--authentication-webhook <file>", "its kubeconfig-style file, if it reviews tokens"),
    new Option("--authorization-webhook <file>", "its kubeconfig-style file, if it reviews access"),
    new Option("--review-version <version>", "what those two are sent (default: v1)").choices([
      "v1",
      "v1beta1",
    ]),
    new Option("--watch <glob>", "the files whose saves change it (default: source files)").argParser(
      repeated,
    ),
    new Option("--exec-port <port>", "its port, if it does not read PORT").argParser(wholeNumber(1, 65_535)),
    new Option("--cert-dir <folder>", "where it expects tls.crt and tls.key"),
    new Option("--plain", "it speaks HTTP, not HTTPS"),
  ];
  command.option(
    "--inspect [port]",
    `let a debugger attach on loopback (default port: ${DEFAULT_INSPECT_PORT})`,
    port,
  );
  command.option("--policy <dir>", "serve this folder of Rego policies");
  command.option("--allow-network", "with --policy: let policies call http.send and look up names");
  for (const option of anyLanguage) command.addOption(option.helpGroup("A webhook in any language:"));
  return command;
}

/** Takes options out of the command's help. A line copied from `dev` still runs, and is told what is ignored. */
export function withoutEffect(command: Command, ...flags: string[]): Command {
  const idle = command.options.filter(({ long = "" }) => flags.includes(long));
  for (const option of idle) option.hideHelp();
  return command.hook("preAction", () => {
    for (const option of idle) {
      if (command.getOptionValue(option.attributeName()) === undefined) continue;
      console.error(`warning: ${command.name()} has no use for ${option.long}, and ignores it.`);
      command.setOptionValue(option.attributeName(), undefined);
    }
  });
}

/** The backends that the paths and options name. With none named, it is the webhook in this folder. */
export async function backendsFrom(paths: string[], options: BackendOptions): Promise<BackendFactory[]> {
  return withOthers(paths, options, await externalBackend(options));
}

/** As `backendsFrom`, where no hook is called. A program's files then say all, and it is not started. */
export async function describedBackendsFrom(
  paths: string[],
  options: BackendOptions,
): Promise<BackendFactory[]> {
  if (!(await hasConfig(options))) return withOthers(paths, options, await externalBackend(options));
  const { describedBackend } = await import("../../lab/external/config-files.js");
  return withOthers(paths, options, describedBackend(options));
}

async function withOthers(
  paths: string[],
  options: BackendOptions,
  external: BackendFactory | undefined,
): Promise<BackendFactory[]> {
  const others = [external, await regoBackend(options)].filter((factory) => factory !== undefined);
  if (paths.length === 0 && others.length > 0) {
    if (options.inspect === undefined) return others;
    throw new LabError(
      "--inspect debugs a TypeScript webhook, and none is given.",
      "Add its path, or drop --inspect.",
    );
  }
  const { moduleBackend } = await import("../../lab/runner/module-backend.js");
  const inspect = options.inspect === true ? DEFAULT_INSPECT_PORT : options.inspect;
  return [moduleBackend(paths.length > 0 ? paths : ["."], { inspect }), ...others];
}

async function externalBackend(options: BackendOptions): Promise<BackendFactory | undefined> {
  const { exec: command, upstream: url, config, certDir, execPort, plain, watch } = options;
  const isConfigured = await hasConfig(options);
  if (command === undefined)
    refuseStray({ "--exec-port": execPort, "--plain": plain, "--watch": watch }, "--exec");
  if (command === undefined && url === undefined) {
    refuseStray(
      {
        "--config": config,
        "--authentication-webhook": options.authenticationWebhook,
        "--authorization-webhook": options.authorizationWebhook,
        "--cert-dir": certDir,
      },
      "--exec or --upstream",
    );
    return undefined;
  }
  if (!isConfigured) {
    throw new LabError(
      `${command === undefined ? "--upstream" : "--exec"} needs --config, which says what the webhook is called for.`,
      "Add --config with the file that holds its ValidatingWebhookConfiguration or MutatingWebhookConfiguration. A kubeconfig-style file goes with --authentication-webhook or --authorization-webhook.",
    );
  }
  if (command === undefined) {
    const { upstreamBackend } = await import("../../lab/external/upstream-backend.js");
    return upstreamBackend({ ...options, url: url ?? "" });
  }
  const { execBackend } = await import("../../lab/external/exec-backend.js");
  return execBackend({ ...options, command, port: execPort });
}

async function hasConfig({
  config = [],
  authenticationWebhook,
  authorizationWebhook,
  reviewVersion,
}: BackendOptions): Promise<boolean> {
  const files = [authenticationWebhook, authorizationWebhook].filter((file) => file !== undefined);
  if (files.length === 0)
    refuseStray({ "--review-version": reviewVersion }, "--authentication-webhook or --authorization-webhook");
  const paths = [...config, ...files];
  if (paths.length > 0) await checkPaths(paths);
  return paths.length > 0;
}

async function regoBackend({ policy, allowNetwork }: BackendOptions): Promise<BackendFactory | undefined> {
  if (policy === undefined) return void refuseStray({ "--allow-network": allowNetwork }, "--policy");
  await checkPaths([policy]);
  const { policyBackend } = await import("../../lab/policy/backend.js");
  return policyBackend(policy, { allowNetwork });
}

/** Names a wrong path before any program is installed or started. */
async function checkPaths(paths: string[]): Promise<void> {
  (await import("../../lab/manifests/read.js")).listFiles(paths);
}

function refuseStray(given: Record<string, unknown>, needed: string): void {
  const flag = Object.keys(given).find((name) => given[name] !== undefined);
  if (flag) throw new LabError(`${flag} has no effect without ${needed}.`, `Add ${needed}, or drop ${flag}.`);
}
