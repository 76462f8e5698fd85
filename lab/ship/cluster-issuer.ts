import { LEAF_DAYS } from "../../pki/issue.js";
import { parseCertificates } from "../../pki/pem.js";
import { isTrusted } from "../../pki/verify.js";
import type { ClusterClient } from "../cluster/client.js";
import { connectToCluster } from "../control/connect.js";
import { describeMissing, findProgram } from "../programs/programs.js";
import { LabError } from "../system/errors.js";
import type { IssuedCertificate } from "./certificate-folder.js";
import { readCertificates } from "./inspect-file.js";
import { KUBELET_SIGNER, signThroughCluster } from "./signing-request.js";

export interface ClusterIssueOptions {
  hosts: string[];
  context?: string;
  signer?: string;
  /** A file with the signer's CA. */
  ca?: string;
  days?: number;
  onNotice(message: string): void;
}

/** A leaf signed by the running lab's cluster or a context's, and the CA that is proven to vouch for it. */
export async function issueThroughCluster(options: ClusterIssueOptions): Promise<IssuedCertificate> {
  const { signer = KUBELET_SIGNER, days = LEAF_DAYS } = options;
  const given = options.ca === undefined ? undefined : readCertificates(options.ca).join("");
  const { cluster, context } = await connectToCluster(options.context);
  try {
    if (!context && signer === KUBELET_SIGNER && !findProgram("kube-controller-manager")) {
      throw new LabError(
        "The lab's cluster has nothing that signs requests.",
        describeMissing("kube-controller-manager"),
      );
    }
    const leaf = await signThroughCluster(cluster, { ...options, signer, days });
    const trusts = (bundle: string): boolean =>
      isTrusted(parseCertificates(leaf.cert), parseCertificates(bundle));
    const caCert = (given ? [given] : await clusterAuthorities(cluster)).find(trusts);
    if (caCert) return { ...leaf, caCert };
    throw new LabError(
      `${signer} signs with a CA other than ${options.ca ?? "the cluster's own"}.`,
      "Pass that CA's certificate as --ca FILE.",
    );
  } finally {
    cluster.close();
  }
}

/** The kubeconfig's CA may be that of a proxy in front of the cluster, so the one that Pods get is tried too. */
async function clusterAuthorities(cluster: ClusterClient): Promise<string[]> {
  const path = "/api/v1/namespaces/kube-public/configmaps/kube-root-ca.crt";
  const published = await cluster.request<{ data?: Record<string, string> }>("GET", path);
  return [String(cluster.connection.tls.ca ?? ""), published.body.data?.["ca.crt"] ?? ""];
}
