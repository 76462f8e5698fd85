import { createHash } from "node:crypto";
import { basename, dirname } from "node:path";
import { ensureAuthority } from "../../pki/authority.js";
import { caBundleOf } from "../../pki/credentials.js";
import { hostsOf, serviceHosts } from "../../pki/hosts.js";
import type { KubeObject } from "../cluster/objects.js";
import { formatYaml } from "../manifests/yaml.js";
import { findEntry } from "../runner/entries.js";
import { moduleBackend } from "../runner/module-backend.js";
import { inspectBackends } from "../session/inspect-backends.js";
import { LabError } from "../system/errors.js";
import { bundleHooks } from "./bundle.js";
import { certManagerObjects } from "./cert-manager.js";
import { defaultPkiFolder } from "./certificate-folder.js";
import type { ExportFiles } from "./export-folder.js";
import { readCertificates } from "./inspect-file.js";
import {
  convertedDefinitions,
  type ExportPlan,
  exemptNamespaces,
  webhookConfigurations,
} from "./registrations.js";
import { DOCKERFILE, namespaceObject, workloadObjects } from "./workload.js";

export const MANIFESTS = {
  server: "manifests/1-server.yaml",
  definitions: "manifests/2-definitions.yaml",
  webhooks: "manifests/3-webhooks.yaml",
} as const;

export interface ExportOptions {
  name?: string;
  namespace?: string;
  image?: string;
  certs: "cert-manager" | "secret";
  /** With `secret`: a file with the CA that signs it. The default is hooklab's own. */
  ca?: string;
  /** Further names for the certificate. */
  host?: string[];
  exempt?: string[];
  include?: string[];
  failOpen?: boolean;
}

export interface Export {
  plan: ExportPlan;
  /** The folders of the webhook files. */
  folders: string[];
  files: ExportFiles;
  warnings: string[];
}

/** Makes the bundle, the Dockerfile and the manifests, in memory. */
export async function prepareExport(paths: string[], options: ExportOptions): Promise<Export> {
  const entries = [...new Set(paths.map(findEntry))];
  const folders = [...new Set(entries.map((entry) => dirname(entry)))];
  const name = options.name ?? nameFrom(basename(folders[0] ?? ""));
  const namespace = options.namespace ?? name;
  const exempt = exemptNamespaces(namespace, options.exempt ?? []);
  // Throws for a name that Kubernetes would refuse.
  for (const each of exempt) serviceHosts(name, each);
  if (!/^[a-z]/.test(name))
    throw new LabError(`A Service cannot be called "${name}".`, "Start --name with a letter.");

  const { hooks, setup } = await inspectBackends([moduleBackend(paths)]);
  const { files, warnings } = await bundleHooks(entries, options.include ?? []);
  const plan: ExportPlan = {
    name,
    namespace,
    // A tag that follows the code makes `kubectl apply` roll out each change, and only changes.
    image: options.image ?? `${name}:${fingerprintOf(files)}`,
    hooks,
    setup,
    exempt,
    caBundle: await chooseCaBundle(options),
    serverArguments: options.failOpen ? ["--fail-open"] : [],
  };
  const addManifest = (file: string, objects: KubeObject[]): void => {
    if (objects.length > 0) files.set(file, formatYaml(objects));
  };
  files.set("Dockerfile", DOCKERFILE);
  addManifest(MANIFESTS.server, [
    namespaceObject(plan),
    ...(plan.caBundle ? [] : certManagerObjects(plan, hostsOf(options.host ?? []))),
    ...workloadObjects(plan, plan.serverArguments),
  ]);
  addManifest(MANIFESTS.definitions, convertedDefinitions(plan));
  addManifest(MANIFESTS.webhooks, webhookConfigurations(plan));
  return { plan, folders, files, warnings };
}

async function chooseCaBundle({ certs, ca }: ExportOptions): Promise<string | undefined> {
  if (ca !== undefined) return caBundleOf({ cert: readCertificates(ca).join("") });
  return certs === "secret" ? caBundleOf(await ensureAuthority(defaultPkiFolder())) : undefined;
}

function nameFrom(folder: string): string {
  const words = folder
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^[^a-z]+/, "");
  return words.slice(0, 63).replace(/-$/, "") || "webhook";
}

function fingerprintOf(files: ExportFiles): string {
  const hash = createHash("sha256");
  for (const name of [...files.keys()].sort()) hash.update(name).update(files.get(name) ?? "");
  return hash.digest("hex").slice(0, 12);
}
