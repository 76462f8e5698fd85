import { dirname, join } from "node:path";
import { ensureAuthority } from "../../pki/authority.js";
import { parseCertificates } from "../../pki/pem.js";
import { discoverResources } from "../cluster/discovery.js";
import { askLab } from "../control/client.js";
import { connectToCluster } from "../control/connect.js";
import { readText } from "../manifests/read.js";
import type { BackendFactory } from "../server/backend.js";
import { inspectBackends } from "../session/inspect-backends.js";
import { LabError } from "../system/errors.js";
import { ensureStateDirectory, findStateDirectory } from "../system/state-directory.js";
import { registerAdmission } from "./admission.js";
import { offlineResources } from "./built-in-resources.js";
import { guardFor } from "./guard.js";
import { isHeldBy, isStale } from "./lease.js";
import { metadataFor, OWNER_LABEL, ownerOf } from "./owner.js";
import { type PrintedRegistration, printedRegistration } from "./printed.js";
import { refuseClusterWide } from "./registrar.js";
import { settle } from "./settle.js";
import { type Removed, removeConfigurations } from "./store.js";
import { type Target, targetsAt } from "./target.js";

export interface RegisterOptions {
  /** Without the hook's path. The default is the running lab's listener. */
  url?: string;
  /** A PEM file. The default is this folder's CA. */
  ca?: string;
  context?: string;
  onlyMe?: boolean;
}

export interface UnregisterOptions {
  context?: string;
  /** Remove what labs that are gone left behind, whoever owned them. */
  stale?: boolean;
  /** Remove what one process registered: `pid@host`. */
  heldBy?: string;
}

const DEFAULT_URL = "https://127.0.0.1:8443";

/** Registers hooks that something else serves, and waits until they are in effect. */
export async function register(backends: BackendFactory[], options: RegisterOptions): Promise<Target[]> {
  const { cluster, namespace, context } = await connectToCluster(options.context);
  const targets = await targetsOf((await inspectBackends(backends)).hooks, options);
  refuseClusterWide(targets);
  const guard = context === undefined ? undefined : await guardFor(cluster, options.onlyMe ?? false);
  await registerAdmission(cluster, targets, {
    metadata: metadataFor(folderOwner("register")),
    guard,
    namespace,
  });
  return targets;
}

/** What `register` would write. It needs no cluster, and asks only one that `context` names. */
export async function describeRegistration(
  backends: BackendFactory[],
  options: RegisterOptions,
): Promise<PrintedRegistration> {
  const { hooks, setup } = await inspectBackends(backends);
  const targets = await targetsOf(hooks, options);
  const metadata = metadataFor(folderOwner("register"));
  if (options.context === undefined) {
    return printedRegistration(
      targets,
      { resources: offlineResources(setup), complete: false },
      { metadata },
    );
  }
  const { cluster } = await connectToCluster(options.context);
  const catalog = { resources: await discoverResources(cluster), complete: true };
  return printedRegistration(targets, catalog, {
    metadata,
    guard: await guardFor(cluster, options.onlyMe ?? false),
  });
}

/** Removes this folder's registrations, unless the options pick others, and waits until they are out of effect. */
export async function unregister({ context, stale, heldBy }: UnregisterOptions): Promise<Removed[]> {
  const { cluster, namespace } = await connectToCluster(context);
  const removed = await removeConfigurations(cluster, (configuration) => {
    if (heldBy !== undefined) return isHeldBy(configuration, heldBy);
    if (stale) return isStale(configuration);
    const owner = configuration.metadata.labels?.[OWNER_LABEL];
    return owner === folderOwner("register").id || owner === folderOwner("dev").id;
  });
  await settle(cluster, [...new Set(removed.map(({ kind }) => kind))], { namespace });
  return removed;
}

async function targetsOf(hooks: Target["hook"][], { url, ca }: RegisterOptions): Promise<Target[]> {
  const base = url ?? (await askLab("status", {}).catch(() => undefined))?.url ?? DEFAULT_URL;
  if (!URL.canParse(base) || !/^https:\/\/[^?#@]+$/.test(base)) {
    throw new LabError(
      `"${base}" cannot be a webhook's URL.`,
      "Use https://HOST:PORT, with no user, query or fragment.",
    );
  }
  if (ca === undefined) {
    const authority = await ensureAuthority(join(ensureStateDirectory(projectDirectory()), "pki"));
    return targetsAt(hooks, base, authority.cert);
  }
  // Only the certificates: a key in the same file must not reach the cluster.
  const certificates = parseCertificates(readText(ca));
  if (certificates.length === 0)
    throw new LabError(`${ca} holds no certificate.`, "Name a PEM file, such as ca.crt.");
  return targetsAt(hooks, base, certificates.join(""));
}

function folderOwner(purpose: "dev" | "register"): ReturnType<typeof ownerOf> {
  return ownerOf(projectDirectory(), purpose);
}

function projectDirectory(): string {
  const stateDirectory = findStateDirectory(".", "pki");
  return stateDirectory ? dirname(stateDirectory) : process.cwd();
}
