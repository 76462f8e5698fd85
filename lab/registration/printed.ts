import { formatYaml } from "../manifests/yaml.js";
import { type AdmissionOptions, admissionConfiguration } from "./admission.js";
import { apiserverSettingsFor } from "./apiserver-settings.js";
import { ADMISSION_KINDS, type WebhookConfiguration } from "./configurations.js";
import { conversionOf } from "./conversion.js";
import type { Catalog } from "./rules.js";
import { clientConfigOf, ofKind, type Target } from "./target.js";

/** All that a cluster has to be told about some hooks, for someone to apply by hand. */
export interface PrintedRegistration {
  configurations: WebhookConfiguration[];
  /** A merge patch for each CustomResourceDefinition, by name. */
  definitionPatches: Record<string, object>;
  /** For the control-plane nodes, by path. */
  files: Record<string, string>;
  flags: string[];
}

const FILES_DIRECTORY = "/etc/kubernetes/hooklab";

export function printedRegistration(
  targets: Target[],
  catalog: Catalog,
  options: AdmissionOptions,
): PrintedRegistration {
  const { files, flags } = apiserverSettingsFor(targets, { directory: FILES_DIRECTORY, forLab: false });
  return {
    configurations: ADMISSION_KINDS.map((kind) =>
      admissionConfiguration(kind, targets, catalog, options),
    ).filter(({ webhooks }) => webhooks?.length),
    definitionPatches: Object.fromEntries(
      ofKind(targets, "converting").map((target) => [
        target.hook.crd,
        { spec: { conversion: conversionOf(clientConfigOf(target)) } },
      ]),
    ),
    files: Object.fromEntries(
      Object.entries(files).map(([name, text]) => [`${FILES_DIRECTORY}/${name}`, text]),
    ),
    flags,
  };
}

/** YAML. With admission hooks alone, it can be piped to `kubectl apply -f -`. */
export function formatRegistration({
  configurations,
  definitionPatches,
  files,
  flags,
}: PrintedRegistration): string {
  const remark = flags.some((flag) => flag.startsWith("--authorization-config"))
    ? " (and remove --authorization-mode)"
    : "";
  return [
    ...configurations.map((configuration) => formatYaml([configuration])),
    ...Object.entries(definitionPatches).map(
      ([name, patch]) =>
        `# kubectl patch crd ${JSON.stringify(name)} --type merge --patch-file THIS\n${formatYaml([patch])}`,
    ),
    ...Object.entries(files).map(([path, text]) => `# Save on each control-plane node as ${path}\n${text}`),
    ...(flags.length > 0 ? [[`# Add to kube-apiserver${remark}:`, ...flags].join("\n#   ")] : []),
  ]
    .join("---\n")
    .trimEnd();
}
