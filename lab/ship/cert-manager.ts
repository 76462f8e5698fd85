import { isIP } from "node:net";
import { serviceHosts } from "../../pki/hosts.js";
import type { KubeObject } from "../cluster/objects.js";
import { secretNameOf } from "./conventions.js";
import { labelsOf, type Release } from "./workload.js";

export const CERT_MANAGER_VERSION = "cert-manager.io/v1";

/** Has cert-manager's injector fill in the caBundle of the object that carries it. */
export function injectionAnnotation({ name, namespace }: Release): Record<string, string> {
  return { "cert-manager.io/inject-ca-from": `${namespace}/${name}` };
}

/**
 * A long-lived CA and a leaf from it. Were the leaf self-signed, each renewal would change the caBundle
 * at once, and calls would fail until the kubelet had brought the new leaf to the Pods.
 */
export function certManagerObjects(release: Release, otherHosts: string[]): KubeObject[] {
  const { name, namespace } = release;
  const object = (kind: string, objectName: string, spec: object): KubeObject => ({
    apiVersion: CERT_MANAGER_VERSION,
    kind,
    metadata: { name: objectName, namespace, labels: labelsOf(release) },
    spec,
  });
  const issuerRef = (issuer: string): object => ({ group: "cert-manager.io", kind: "Issuer", name: issuer });
  const [selfSigned, authority] = [`${name}-selfsigned`, `${name}-ca`];
  return [
    object("Issuer", selfSigned, { selfSigned: {} }),
    object("Certificate", authority, {
      isCA: true,
      commonName: authority.slice(0, 64),
      secretName: authority,
      duration: "87600h",
      // With the same key, a renewed CA still vouches for the leaves before it.
      privateKey: { algorithm: "ECDSA", size: 256, rotationPolicy: "Never" },
      issuerRef: issuerRef(selfSigned),
    }),
    object("Issuer", authority, { ca: { secretName: authority } }),
    object("Certificate", name, {
      secretName: secretNameOf(name),
      dnsNames: [...serviceHosts(name, namespace), ...otherHosts.filter((host) => !isIP(host))],
      ipAddresses: otherHosts.some(isIP) ? otherHosts.filter(isIP) : undefined,
      usages: ["digital signature", "server auth"],
      privateKey: { algorithm: "ECDSA", size: 256, rotationPolicy: "Always" },
      issuerRef: issuerRef(authority),
    }),
  ];
}
