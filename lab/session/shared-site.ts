import type { Credentials } from "../../pki/credentials.js";
import { openContext } from "../cluster/context.js";
import type { AdmissionOptions } from "../registration/admission.js";
import { guardFor, OPT_IN_LABEL } from "../registration/guard.js";
import { holdLease, leaseAnnotations } from "../registration/lease.js";
import { metadataFor, type Owner } from "../registration/owner.js";
import { proveReach } from "../registration/reach.js";
import { locateWorkstation } from "../registration/workstation.js";
import { shellWord } from "../system/shell.js";
import type { EventStream } from "./events.js";
import type { Site } from "./site.js";

export interface SharedSiteOptions {
  context: string;
  /** The name or address under which the apiserver reaches this machine. */
  host?: string;
  onlyMe?: boolean;
}

/** A cluster that is not the lab's own. Hooks are fenced in, and removed after any exit. */
export async function openSharedSite(
  authority: Credentials,
  owner: Owner,
  events: EventStream,
  { context, host, onlyMe = false }: SharedSiteOptions,
): Promise<Site> {
  const { cluster, namespace, kubeconfig } = await openContext(context);
  await cluster.expect("GET", "/version");
  const workstation = await locateWorkstation(context, cluster.connection.server, host);
  const guard = await guardFor(cluster, onlyMe);
  const lease = holdLease(cluster, context, owner);
  const admission = (): AdmissionOptions => ({
    metadata: metadataFor(owner, leaseAnnotations()),
    guard,
    namespace,
  });
  return {
    cluster,
    namespace,
    kubeconfig,
    ...workstation,
    admission,
    async awaitReady(url) {
      await proveReach(cluster, url, authority.cert, admission());
      const label = `kubectl --context ${shellWord(context)} label namespace NAME ${OPT_IN_LABEL}=true`;
      events.emit({
        event: "notice",
        message: `Hooks apply only where asked for, and setup.yaml is not applied. Opt a namespace in with: ${label}`,
      });
    },
    close: () => lease.release().finally(() => cluster.close()),
  };
}
