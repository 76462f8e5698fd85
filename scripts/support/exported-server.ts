// The main module of an exported bundle.
import { Command } from "commander";
import { collectHooks } from "../../lab/authoring/collect.js";
import { printFailure } from "./failure.js";
import { type ServingOptions, serveHooks, withServingOptions } from "./serving.js";

/** `modules` holds each webhook file's exports under its name. */
export async function main(modules: Record<string, unknown>): Promise<void> {
  const options = withServingOptions(new Command()).parse().opts<ServingOptions>();
  try {
    const hooks = Object.entries(modules).flatMap(([file, exported]) => collectHooks(exported, file));
    await serveHooks(hooks, options);
  } catch (error) {
    printFailure(error);
    process.exit(2);
  }
}
