import type { Command } from "commander";
import { print, printable, printJson } from "../lab/output/terminal.js";
import { formatRegistration } from "../lab/registration/printed.js";
import { describeRegistration, type RegisterOptions, register } from "../lab/registration/standalone.js";
import { LabError } from "../lab/system/errors.js";
import {
  addBackendOptions,
  type BackendOptions,
  describedBackendsFrom,
  withoutEffect,
} from "./support/backend-options.js";
import { withExamples } from "./support/options.js";

type Options = RegisterOptions & BackendOptions & { print?: boolean; json?: boolean };

export function define(command: Command): void {
  addBackendOptions(command)
    .argument("[paths...]", "webhook files, or folders with a webhook.ts (default: .)")
    .option(
      "--url <url>",
      "where the hooks are served (default: the running lab, else https://127.0.0.1:8443)",
    )
    .option("--ca <file>", "the CA that signed the server's certificate (default: this folder's)")
    .option("--context <name>", "register on this cluster of your kubeconfig, not on the running lab")
    .option("--only-me", "with --context: send only your own requests to the hooks")
    .option("--print", "print the YAML, files and flags, and change nothing")
    .option("--json", "print JSON")
    .action(async (paths: string[], options: Options) => {
      if (options.onlyMe && options.context === undefined) {
        throw new LabError("--only-me is for another cluster.", "Name it with --context.");
      }
      const backends = await describedBackendsFrom(paths, options);
      if (options.print) {
        const registration = await describeRegistration(backends, options);
        return options.json ? printJson(registration) : print(formatRegistration(registration));
      }
      const registered = (await register(backends, options)).map(({ hook, url }) => ({
        name: hook.name,
        url,
      }));
      if (options.json) return printJson({ registered });
      for (const { name, url } of registered) print(printable(`${name} is in effect, at ${url}`));
    });
  withoutEffect(
    command,
    "--exec",
    "--upstream",
    "--watch",
    "--exec-port",
    "--cert-dir",
    "--plain",
    "--inspect",
  );
  withExamples(
    command,
    "hooklab register --url https://127.0.0.1:9443",
    "hooklab register webhook.ts --print",
    "hooklab register --config manifests.yaml --url https://127.0.0.1:9443",
  );
}
