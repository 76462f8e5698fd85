import { ClusterClient } from "../cluster/client.js";
import { openContext } from "../cluster/context.js";
import { connectionFor } from "../cluster/kubeconfig.js";
import { askLab } from "./client.js";

export interface TargetCluster {
  cluster: ClusterClient;
  /** For objects that name none. */
  namespace: string;
  /** Set unless it is the lab's own, disposable cluster. */
  context?: string;
}

/** The cluster that a command works on: the named context, else the running lab's. */
export async function connectToCluster(context?: string): Promise<TargetCluster> {
  if (context !== undefined) return { ...(await openContext(context)), context };
  const status = await askLab("status", {});
  if (!status.access) return connectToCluster(status.context);
  return { cluster: new ClusterClient(connectionFor(status.access)), namespace: "default" };
}
