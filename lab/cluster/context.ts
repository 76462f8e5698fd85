import type { RequestOptions } from "node:https";
import { describeError, LabError } from "../system/errors.js";
import { ClusterClient } from "./client.js";

export interface ContextCluster {
  cluster: ClusterClient;
  /** The context's default namespace. */
  namespace: string;
  /** A kubeconfig that holds this context alone. */
  kubeconfig: string;
}

/** Opens a context of the user's kubeconfig. This is the only place that reads that file. */
export async function openContext(name: string): Promise<ContextCluster> {
  const { KubeConfig } = await import("@kubernetes/client-node");
  const all = new KubeConfig();
  try {
    all.loadFromDefault();
  } catch (error) {
    // The first line only: a YAML error goes on to quote the file, credentials included.
    const [cause] = describeError(error).message.split("\n");
    throw new LabError(`Cannot read your kubeconfig: ${cause}`, "Check KUBECONFIG, or ~/.kube/config.");
  }
  const context = all.getContextObject(name);
  const target = context && all.getCluster(context.cluster);
  if (!context || !target) {
    throw new LabError(
      `Your kubeconfig has no context "${name}".`,
      "List them with: kubectl config get-contexts",
    );
  }
  const user = all.getUser(context.user);
  const config = new KubeConfig();
  config.loadFromOptions({
    clusters: [target],
    users: user ? [user] : [],
    contexts: [context],
    currentContext: name,
  });

  const credentials = async (): Promise<RequestOptions> => {
    const options: RequestOptions = { headers: {} };
    await config.applyToHTTPSOptions(options);
    return options;
  };
  const { ca, cert, key, servername, rejectUnauthorized = true } = await credentials();
  const cluster = new ClusterClient({
    server: target.server,
    tls: { ca, cert, key, servername, rejectUnauthorized },
    async headers() {
      const { headers } = await credentials();
      return Object.fromEntries(
        Object.entries(headers ?? {}).map(([field, value]) => [field.toLowerCase(), String(value)]),
      );
    },
  });
  return { cluster, namespace: context.namespace ?? "default", kubeconfig: config.exportConfig() };
}
