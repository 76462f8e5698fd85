import type { BackendFactory } from "../server/backend.js";
import { findEntry } from "./entries.js";

export interface ModuleOptions {
  /** The loopback port for a debugger. */
  inspect?: number;
}

/** Serves webhook files together. Each path is a file, or a folder with `webhook.ts`. */
export function moduleBackend(paths: string[], options: ModuleOptions = {}): BackendFactory {
  const entries = [...new Set(paths.map(findEntry))];
  return async (context) => {
    const { Runner } = await import("./runner.js");
    const runner = new Runner(entries, context, options.inspect);
    try {
      await runner.start();
    } catch (error) {
      await runner.close();
      throw error;
    }
    return runner;
  };
}
