import type { X509Certificate } from "node:crypto";
import { join } from "node:path";
import { DAY_MS } from "./certificate.js";
import type { Credentials } from "./credentials.js";
import { readIfPresent, readOrCreate, replaceFile } from "./files.js";
import { hostsOf } from "./hosts.js";
import { summarizeCertificate } from "./inspect.js";
import { issueCertificate } from "./issue.js";
import { generateKey } from "./keys.js";
import { parseCertificates, parsePrivateKey } from "./pem.js";
import { findCertificateProblems } from "./verify.js";

const RENEW_BEFORE_MS: number = 30 * DAY_MS;

/**
 * The leaf in `directory` (`tls.crt`, `tls.key`). It is issued anew when it is absent or damaged, when its
 * hosts or its CA differ, or in its last 30 days.
 */
export async function ensureServingCertificate(
  directory: string,
  authority: Credentials,
  targets: readonly string[],
): Promise<Credentials> {
  const hosts = hostsOf(targets);
  const key = readOrCreate(join(directory, "tls.key"), generateKey);
  const privateKey = parsePrivateKey(key);
  const [leaf] = parseCertificates(readIfPresent(join(directory, "tls.crt")) ?? "");
  // A renewal keeps the key and so swaps one file. Other hosts get another, or one could pose as the other.
  const keepsKey = privateKey !== undefined && (!leaf || namesExactly(leaf, hosts));
  if (leaf && keepsKey && leaf.checkPrivateKey(privateKey) && stillServes(leaf, authority)) {
    return { cert: leaf.toString(), key };
  }
  const issued = await issueCertificate(authority, { hosts, key: keepsKey ? key : undefined });
  saveServingCertificate(directory, issued);
  return issued;
}

export function saveServingCertificate(directory: string, { cert, key }: Credentials): void {
  replaceFile(join(directory, "tls.key"), key);
  replaceFile(join(directory, "tls.crt"), cert);
}

function namesExactly(leaf: X509Certificate, hosts: string[]): boolean {
  const { dnsNames, ipAddresses } = summarizeCertificate(leaf);
  return [...dnsNames, ...ipAddresses].sort().join() === hosts.toSorted().join();
}

function stillServes(leaf: X509Certificate, authority: Credentials): boolean {
  return (
    Date.parse(leaf.validTo) - Date.now() > RENEW_BEFORE_MS &&
    findCertificateProblems([leaf], { roots: parseCertificates(authority.cert) }).length === 0
  );
}
