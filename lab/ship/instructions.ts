import { join, relative } from "node:path";
import { shellWord } from "../system/shell.js";
import { secretNameOf } from "./conventions.js";
import { type Export, type ExportOptions, MANIFESTS } from "./export.js";
import { fileConfiguredHooks } from "./registrations.js";
import { secretFileOf } from "./tls-secret.js";

const command = (...words: string[]): string => words.map(shellWord).join(" ");

/** The commands that put an export on a cluster, in an order that never registers a hook which cannot answer. */
export function deploySteps(
  { plan, files }: Export,
  folder: string,
  options: ExportOptions,
  pkiFolder?: string,
): string[] {
  const { name, namespace, image } = plan;
  const apply = (file: string): string => command("kubectl", "apply", "-f", file);
  const ownSecret = pkiFolder && [
    command("hooklab", "pki", "issue", "--service", name, "--namespace", namespace, ...(options.host ?? [])),
    apply(relative(".", join(pkiFolder, secretFileOf(plan)))),
  ];
  const givenSecret = plan.caBundle && [
    `# Create the TLS Secret ${secretNameOf(name)} in ${namespace}, signed by that CA.`,
  ];
  return [
    command("docker", "build", "-t", image, folder),
    options.image
      ? command("docker", "push", image)
      : `# Load it into the cluster, or export with --image REGISTRY/NAME:TAG and push it.`,
    apply(join(folder, MANIFESTS.server)),
    ...(ownSecret || givenSecret || []),
    command("kubectl", "-n", namespace, "rollout", "status", `deployment/${name}`),
    ...[MANIFESTS.definitions, MANIFESTS.webhooks]
      .filter((file) => files.has(file))
      .map((file) => apply(join(folder, file))),
  ];
}

/** What the manifests cannot do, or do without showing it. */
export function deployNotes({ plan, files }: Export, paths: string[]): string[] {
  const configured = fileConfiguredHooks(plan).map(({ name }) => `"${name}"`);
  return [
    plan.caBundle ? "" : "The cluster needs cert-manager. Without it, export with --certs secret.",
    files.has(MANIFESTS.webhooks) ? `No hook is called in these namespaces: ${plan.exempt.join(", ")}.` : "",
    configured.length === 0
      ? ""
      : `No manifest can register ${configured.join(" or ")}: kube-apiserver reads such hooks from files and flags, and calls a URL without cluster DNS. ` +
        "Give the Service an address that control-plane nodes reach, add it to the certificate with --host, and print the files with: " +
        `${command("hooklab", "register", ...paths, "--print")} --url https://ADDRESS --ca FILE`,
  ].filter(Boolean);
}
