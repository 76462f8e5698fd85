import type { Credentials } from "../../pki/credentials.js";
import type { ClusterClient } from "../cluster/client.js";
import { ControlPlane } from "../cluster/control-plane.js";
import { kubeconfigFor } from "../cluster/kubeconfig.js";
import type { AdmissionOptions } from "../registration/admission.js";
import { metadataFor, OWN_CONFIGURATION, type Owner } from "../registration/owner.js";
import { reportWebhookFailures } from "./apiserver-log.js";
import type { EventStream } from "./events.js";

/** The cluster that a lab works with: its own, or someone's. */
export interface Site {
  cluster: ClusterClient;
  /** Absent on a cluster that is not the lab's own. */
  controlPlane?: ControlPlane;
  /** For objects that name none. */
  namespace: string;
  /** The content of the lab's kubeconfig. */
  kubeconfig: string;
  /** In the webhook's URL, and the local address behind it. */
  host: string;
  address: string;
  admission(): AdmissionOptions;
  /** Resolves once the cluster is fit to have hooks at `url`. */
  awaitReady(url: string): Promise<void>;
  close(): Promise<void>;
}

export async function openOwnSite(
  authority: Credentials,
  owner: Owner,
  events: EventStream,
  flags?: string[],
): Promise<Site> {
  const controlPlane = await ControlPlane.launch({
    authority,
    flags,
    onApiserverLog: reportWebhookFailures(events),
  });
  return {
    cluster: controlPlane.cluster,
    controlPlane,
    namespace: "default",
    kubeconfig: JSON.stringify(kubeconfigFor(controlPlane.access), undefined, 2),
    host: "127.0.0.1",
    address: "127.0.0.1",
    admission: () => ({ metadata: { ...metadataFor(owner), name: OWN_CONFIGURATION } }),
    awaitReady: () => controlPlane.awaitServing(),
    close: () => controlPlane.stop(),
  };
}
