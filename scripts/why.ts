import { type Command, InvalidArgumentError } from "commander";
import type { Operation } from "../lab/authoring/hook-spec.js";
import { diagnose } from "../lab/diagnosis/ask.js";
import { formatWhy } from "../lab/diagnosis/why/text.js";
import { readManifests } from "../lab/manifests/read.js";
import { print, printJson } from "../lab/output/terminal.js";
import { LabError } from "../lab/system/errors.js";
import { repeated, withExamples } from "./support/options.js";

interface WhyOptions {
  namespace?: string;
  operation?: Operation;
  subresource?: string;
  as?: string;
  asGroup?: string[];
  context?: string;
  json?: boolean;
}

const OPERATIONS: Operation[] = ["CREATE", "UPDATE", "DELETE", "CONNECT"];

export function define(command: Command): void {
  command
    .argument("<file...>", "manifests, folders of them, or - for standard input")
    .option(
      "--operation <name>",
      `${OPERATIONS.join(", ")} (default: UPDATE if it exists, else CREATE)`,
      operation,
    )
    .option("--subresource <name>", "such as status, scale, eviction or ephemeralcontainers")
    .option("--as <user>", "send the request as this user")
    .option("--as-group <group>", "and in this group; may be repeated", repeated)
    .option("-n, --namespace <name>", "for objects that name none")
    .option("--context <name>", "ask this cluster of your kubeconfig, with dry runs only")
    .option("--json", "print the results as JSON")
    .action(async (files: string[], { context, json, asGroup, ...choice }: WhyOptions) => {
      const manifests = await readManifests(files);
      if (manifests.length === 0) {
        throw new LabError(
          `Found no Kubernetes object in ${files.join(", ")}.`,
          "Name a YAML or JSON manifest.",
        );
      }
      const results = await diagnose("why", { ...choice, asGroups: asGroup, manifests }, context);
      if (json) printJson({ results });
      else print(results.map(formatWhy).join("\n\n"));
      process.exitCode = results.some(({ outcome }) => outcome === "refused") ? 1 : 0;
    });
  withExamples(
    command,
    "hooklab why examples/nolimit.yaml",
    "hooklab why pod.yaml --subresource ephemeralcontainers",
    "hooklab why pod.yaml --operation DELETE --as alice",
  );
}

function operation(text: string): Operation {
  const found = OPERATIONS.find((name) => name === text.toUpperCase());
  if (found) return found;
  throw new InvalidArgumentError(`Expected one of ${OPERATIONS.join(", ")}.`);
}
