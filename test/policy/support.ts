import { packageFile } from "../../lab/system/package-files.js";
import { folderWith, hooklab } from "../support/cli.js";

export const SHIPPED = packageFile("build/policies");

export const yaml = (...objects) => objects.map((object) => `${JSON.stringify(object)}\n`).join("---\n");

export const configMap = (name, metadata = {}, data = {}) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name, namespace: "shop", ...metadata },
  data,
});

export const template = (kind, rego, { libs, schema } = {}) => ({
  apiVersion: "templates.gatekeeper.sh/v1",
  kind: "ConstraintTemplate",
  metadata: { name: kind.toLowerCase() },
  spec: {
    crd: {
      spec: {
        names: { kind },
        validation: schema && { openAPIV3Schema: { type: "object", properties: schema } },
      },
    },
    targets: [{ target: "admission.k8s.gatekeeper.sh", rego, libs }],
  },
});

export const constraint = (kind, name, spec = {}) => ({
  apiVersion: "constraints.gatekeeper.sh/v1beta1",
  kind,
  metadata: { name },
  spec,
});

/** Runs `hooklab policy ARGS` in a new folder that holds these files. */
export function policy(files, args, options = {}) {
  return hooklab(["policy", ...args], { cwd: folderWith(files), ...options });
}

/** Each violation in `--json` output as `name enforcement [policy] message`. */
export function verdicts({ stdout }) {
  return JSON.parse(stdout).violations.map(
    (found) => `${found.name} ${found.enforcement} [${found.policy}] ${found.message}`,
  );
}
