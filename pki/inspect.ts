import type { X509Certificate } from "node:crypto";
import { isIP } from "node:net";
import { bytesOf, hasTag, itemsOf } from "./der.js";
import { NAME_TAGS, readExtension, USAGE_OIDS } from "./fields.js";
import { addressBytes, hostOf } from "./hosts.js";

export interface CertificateSummary {
  subject: string;
  issuer: string;
  serial: string;
  /** ISO 8601. */
  notBefore: string;
  notAfter: string;
  dnsNames: string[];
  ipAddresses: string[];
  /** `server`, `client`, `any` or an OID. With none, Go allows every use. */
  usages: string[];
  isAuthority: boolean;
  keyType: string;
  /** SHA-256. */
  fingerprint: string;
}

const USAGE_NAMES: Record<string, string> = {
  [USAGE_OIDS.server]: "server",
  [USAGE_OIDS.client]: "client",
  "2.5.29.37.0": "any",
};

export function summarizeCertificate(certificate: X509Certificate): CertificateSummary {
  const names = itemsOf(readExtension(certificate, "subjectAltName"));
  const namesTagged = (tag: number): Buffer[] => names.filter((name) => hasTag(name, tag)).map(bytesOf);
  const { asymmetricKeyType, asymmetricKeyDetails: details } = certificate.publicKey;
  // Node gives `undefined` for an empty name, which cert-manager's certificates have.
  const oneLine = (name = ""): string => name.replaceAll("\n", ", ");
  return {
    subject: oneLine(certificate.subject),
    issuer: oneLine(certificate.issuer),
    serial: certificate.serialNumber,
    notBefore: new Date(certificate.validFrom).toISOString(),
    notAfter: new Date(certificate.validTo).toISOString(),
    dnsNames: namesTagged(NAME_TAGS.dns).map(String),
    ipAddresses: namesTagged(NAME_TAGS.ip).map(formatAddress),
    // Node's `keyUsage` is the extended key usage.
    usages: (certificate.keyUsage ?? []).map((id) => USAGE_NAMES[id] ?? id),
    isAuthority: certificate.ca,
    keyType: `${asymmetricKeyType} ${details?.namedCurve ?? details?.modulusLength ?? ""}`.trim(),
    fingerprint: certificate.fingerprint256,
  };
}

/** Go's rule: SANs only, addresses against IP entries only, and `*` for exactly one whole first label. */
export function coversHost({ dnsNames, ipAddresses }: CertificateSummary, target: string): boolean {
  const host = hostOf(target);
  if (isIP(host)) return ipAddresses.some((address) => isIP(address) && sameAddress(address, host));
  const wildcard = host.replace(/^[^.]+\./, "*.");
  return dnsNames.some((name) => [host, wildcard].includes(name.toLowerCase()));
}

function sameAddress(one: string, other: string): boolean {
  const asIPv6 = (address: string): string =>
    addressBytes(address)
      .toString("hex")
      .replace(/^.{8}$/, `${"0".repeat(20)}ffff$&`);
  return asIPv6(one) === asIPv6(other);
}

function formatAddress(bytes: Buffer): string {
  return bytes.length === 16 ? hostOf(bytes.toString("hex").replace(/.{4}(?!$)/g, "$&:")) : bytes.join(".");
}
