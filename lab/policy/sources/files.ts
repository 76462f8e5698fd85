import { existsSync } from "node:fs";
import { basename } from "node:path";
import { suggestPath } from "../../manifests/read.js";
import { LabError } from "../../system/errors.js";
import { packageFile } from "../../system/package-files.js";

export const POLICY_FILE = /\.(rego|ya?ml|json)$/i;

export const isRegoFile = (file: string): boolean => /\.rego$/i.test(file);

export const isDataFile = (file: string): boolean => /^data\.(ya?ml|json)$/i.test(basename(file));

export function expectPolicyFolder(directory: string): void {
  if (existsSync(directory)) return;
  throw new LabError(
    `${directory}: no such policy folder`,
    suggestPath(directory) ??
      `Name the folder of your policies with --policy (\`--policy .\` for this one), or copy ${packageFile("build/policies")} to start one.`,
  );
}
