import type { Credentials } from "../../pki/credentials.js";
import type { KubeObject } from "../cluster/objects.js";
import { secretNameOf } from "./conventions.js";

/** The Secret that an exported Deployment mounts. */
export function tlsSecret(
  service: { name: string; namespace: string },
  leaf: Credentials,
  caCert: string,
): KubeObject {
  const base64 = (pem: string): string => Buffer.from(pem).toString("base64");
  return {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: secretNameOf(service.name), namespace: service.namespace },
    type: "kubernetes.io/tls",
    data: { "ca.crt": base64(caCert), "tls.crt": base64(leaf.cert), "tls.key": base64(leaf.key) },
  };
}

/** Where `pki issue --service` puts that Secret, within its folder. */
export function secretFileOf({ name, namespace }: { name: string; namespace: string }): string {
  return `${name}.${namespace}.secret.yaml`;
}
