import type { Command } from "commander";
import { loadHooks } from "../lab/ship/load-hooks.js";
import { printFailure } from "./support/failure.js";
import { withExamples } from "./support/options.js";
import { type ServingOptions, serveHooks, withServingOptions } from "./support/serving.js";

export function define(command: Command): void {
  withServingOptions(command)
    .argument("[paths...]", "webhook files, or folders with a webhook.ts", ["."])
    .action(async (paths: string[], options: ServingOptions) => {
      try {
        await serveHooks(await loadHooks(paths), options);
      } catch (error) {
        printFailure(error);
        // The webhook's own timers and connections would keep a server that never started alive.
        process.exit(2);
      }
    });
  withExamples(
    command,
    "hooklab serve --host all",
    "hooklab pki issue localhost && hooklab serve build/memory-limit --cert-dir .hooklab/pki",
  );
}
