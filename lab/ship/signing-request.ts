import { DAY_MS } from "../../pki/certificate.js";
import type { Credentials } from "../../pki/credentials.js";
import { createSigningRequest } from "../../pki/request.js";
import type { ClusterClient } from "../cluster/client.js";
import type { KubeObject } from "../cluster/objects.js";
import { LabError } from "../system/errors.js";
import { poll } from "../system/poll.js";

/** The only built-in signer that issues serving certificates. It signs only subjects that look like a node's. */
export const KUBELET_SIGNER = "kubernetes.io/kubelet-serving";

const REQUESTS = "/apis/certificates.k8s.io/v1/certificatesigningrequests";
// A controller manager that has only just started takes a few seconds.
const SIGNING_LIMIT_MS = 30_000;
const APPROVAL_LIMIT_MS = 600_000;

export interface SigningOptions {
  hosts: readonly string[];
  signer: string;
  days: number;
  /** Told when the request has to wait for somebody else. */
  onNotice(message: string): void;
}

interface RequestStatus {
  certificate?: string;
  conditions?: { type: string; reason?: string; message?: string }[];
}

/** Has the cluster sign a new key: files a CertificateSigningRequest, approves it if allowed, and removes it. */
export async function signThroughCluster(
  client: ClusterClient,
  options: SigningOptions,
): Promise<Credentials> {
  const { hosts, signer } = options;
  const subject =
    signer === KUBELET_SIGNER
      ? { commonName: "system:node:hooklab-webhook", organizations: ["system:nodes"] }
      : { commonName: hosts[0]?.slice(0, 64) ?? "" };
  const { request, key } = createSigningRequest(subject, hosts);
  const created = await client.expect("POST", REQUESTS, {
    body: {
      apiVersion: "certificates.k8s.io/v1",
      kind: "CertificateSigningRequest",
      metadata: { generateName: "hooklab-" },
      spec: {
        request: Buffer.from(request).toString("base64"),
        signerName: signer,
        usages: ["digital signature", "server auth"],
        expirationSeconds: (options.days * DAY_MS) / 1000,
      },
    },
  });
  const path = `${REQUESTS}/${created.metadata?.name}`;
  try {
    const approved = await approve(client, path);
    if (!approved) {
      options.onNotice(
        `You may not approve the request. Waiting for: kubectl certificate approve ${created.metadata?.name}`,
      );
    }
    const cert = await poll(async () => certificateOf(await client.expect("GET", path)), {
      timeoutMs: approved ? SIGNING_LIMIT_MS : APPROVAL_LIMIT_MS,
      intervalMs: approved ? 100 : 1000,
      onTimeout: () =>
        new LabError(
          `The cluster did not issue a certificate for the signer ${signer}.`,
          "The request must be approved, and a controller must serve that signer: kube-controller-manager serves the built-in ones. Or leave out --via-csr.",
        ),
    });
    return { cert, key };
  } finally {
    await client.request("DELETE", path);
  }
}

async function approve(client: ClusterClient, path: string): Promise<boolean> {
  const conditions = [
    { type: "Approved", status: "True", reason: "HooklabIssue", message: "hooklab pki issue --via-csr" },
  ];
  const response = await client.request("PATCH", `${path}/approval`, { body: { status: { conditions } } });
  if (!response.ok && response.status !== 403) throw new LabError(response.message);
  return response.ok;
}

function certificateOf(request: KubeObject): string | undefined {
  const { certificate, conditions = [] } = (request.status ?? {}) as RequestStatus;
  const refusal = conditions.find(({ type }) => type === "Denied" || type === "Failed");
  if (refusal) {
    throw new LabError(
      `The cluster refused the request (${refusal.type}): ${refusal.message ?? refusal.reason}`,
      "Choose a --signer that issues serving certificates, or leave out --via-csr.",
    );
  }
  return certificate && Buffer.from(certificate, "base64").toString();
}
