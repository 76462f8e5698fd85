import type { ClusterConnection } from "./client.js";

/** What reaching the lab's own apiserver takes. */
export interface Access {
  server: string;
  /** PEM. */
  ca: string;
  token?: string;
}

/** A kubeconfig with everything inline. The apiserver reads the same format to find a webhook. */
export function kubeconfigFor({ server, ca, token }: Access): object {
  return {
    apiVersion: "v1",
    kind: "Config",
    clusters: [
      {
        name: "hooklab",
        cluster: { server, "certificate-authority-data": Buffer.from(ca).toString("base64") },
      },
    ],
    users: [{ name: "hooklab", user: { token } }],
    contexts: [{ name: "hooklab", context: { cluster: "hooklab", user: "hooklab" } }],
    "current-context": "hooklab",
  };
}

export function connectionFor({ server, ca, token }: Access): ClusterConnection {
  return { server, tls: { ca }, headers: () => ({ authorization: `Bearer ${token}` }) };
}
