import { setImmediate as nextTurn } from "node:timers/promises";
import { listFiles, readManifests, readStdin, STDIN } from "../../manifests/read.js";
import { LabError } from "../../system/errors.js";
import { Engine } from "../engine/engine.js";
import type { OpaOptions } from "../engine/workspace.js";
import type { PolicySet } from "../model.js";
import { type CheckError, type CheckedObject, CheckRun } from "./check-run.js";

export interface CheckOptions extends OpaOptions {
  /** For objects that name none. */
  namespace?: string;
  /** Manifests that policies can see but that are not checked. */
  inventory?: string[];
  /** The policy folder, whose `setup.yaml` may hold CRDs. */
  policy?: string;
  isIgnored?(file: string): boolean;
  onProgress?(done: { files: number; totalFiles: number; objects: number }): void;
}

export interface CheckResult {
  files: number;
  objects: CheckedObject[];
  errors: CheckError[];
}

/** Checks files, folders and `-` with no cluster. Reading and evaluating overlap. */
export async function checkManifests(
  set: PolicySet,
  paths: readonly string[],
  options: CheckOptions = {},
): Promise<CheckResult> {
  const engine = Engine.start(set, "check", options);
  try {
    // Lets OPA start before the reading, which does not yield.
    await nextTurn();
    const files = listFiles(paths).filter((file) => !options.isIgnored?.(file));
    const run = new CheckRun(engine, options.namespace || "default");
    for (const { object } of await readManifests(options.inventory ?? [])) run.postponed.remember(object);
    for (const [index, path] of files.entries()) {
      const file = path === "-" ? STDIN : path;
      for (const manifest of run.read(file, path === "-" ? await readStdin() : undefined)) {
        if (!run.add(manifest)) continue;
        await run.batches.send();
        options.onProgress?.({ files: index, totalFiles: files.length, objects: run.objects.length });
      }
    }
    await run.finish(options.policy);
    if (run.objects.length + run.errors.length === 0) {
      throw new LabError(
        `No Kubernetes object in ${paths.join(", ")}.`,
        "Give .yaml, .yml or .json files, or folders of them.",
      );
    }
    return { files: files.length, objects: run.objects, errors: run.errors };
  } finally {
    await engine.close();
  }
}
