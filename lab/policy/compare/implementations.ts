import { statSync } from "node:fs";
import { basename, dirname, relative, sep } from "node:path";
import type { Manifest } from "../../cluster/objects.js";
import { errorAt } from "../../manifests/limits.js";
import { listFiles, readManifests, readText } from "../../manifests/read.js";
import { findEntry } from "../../runner/entries.js";
import { moduleBackend } from "../../runner/module-backend.js";
import type { BackendFactory } from "../../server/backend.js";
import { LabError } from "../../system/errors.js";
import { type PolicyBackendOptions, policyBackend } from "../backend.js";
import { isRegoFile, POLICY_FILE } from "../sources/files.js";

/** One way of writing a rule. */
export interface Implementation {
  path: string;
  language: "TypeScript" | "Rego" | "CEL";
  /** Where its `setup.yaml` and `examples/` are. */
  folder: string;
  backends: BackendFactory[];
  /** ValidatingAdmissionPolicies, their bindings and their parameters. */
  objects: Manifest[];
}

/** Tells from its files what a path holds. */
export async function readImplementation(
  path: string,
  options: PolicyBackendOptions,
): Promise<Implementation> {
  const all = listFiles([path], /./);
  const isFolder = statSync(path).isDirectory();
  const common = { path, folder: isFolder ? path : dirname(path), objects: [] };
  if (
    all.some((file) =>
      isFolder ? /^webhook\.m?[jt]s$/.test(relative(path, file)) : /\.[cm]?[jt]sx?$/.test(file),
    )
  ) {
    return { ...common, language: "TypeScript", backends: [moduleBackend([findEntry(path)])] };
  }
  const isBeside = (file: string): boolean =>
    /^setup\./i.test(basename(file)) || relative(path, file).startsWith(`examples${sep}`);
  const files = isFolder ? all.filter((file) => POLICY_FILE.test(file) && !isBeside(file)) : all;
  if (files.some((file) => isRegoFile(file) || readText(file).includes("templates.gatekeeper.sh"))) {
    return { ...common, language: "Rego", backends: [policyBackend(path, options)] };
  }
  if (files.some((file) => readText(file).includes("ValidatingAdmissionPolicy"))) {
    return { ...common, language: "CEL", backends: [], objects: checkBound(await readManifests(files)) };
  }
  throw new LabError(
    `${path} holds no implementation.`,
    "Give a webhook file or its folder, a folder of Rego, or a ValidatingAdmissionPolicy with its binding.",
  );
}

/** A policy with no binding does nothing, and would seem to allow everything. */
function checkBound(manifests: Manifest[]): Manifest[] {
  const ofKind = (kind: string): Manifest[] => manifests.filter(({ object }) => object.kind === kind);
  const bound = ofKind("ValidatingAdmissionPolicyBinding").map(
    ({ object }) => (object.spec as { policyName?: string })?.policyName,
  );
  const unbound = ofKind("ValidatingAdmissionPolicy").find(
    ({ object }) => !bound.includes(object.metadata?.name),
  );
  if (!unbound) return manifests;
  throw errorAt(
    unbound,
    "this policy has no binding, so it decides nothing",
    "Add a ValidatingAdmissionPolicyBinding that names it.",
  );
}
