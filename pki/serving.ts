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
  // Keeping the key makes a renewal the swap of one file, so no reader ever sees a mismatched pair.
  const key = readOrCreate(join(directory, "tls.key"), generateKey);
  const privateKey = parsePrivateKey(key);
  const [leaf] = parseCertificates(readIfPresent(join(directory, "tls.crt")) ?? "");
  if (leaf && privateKey && leaf.checkPrivateKey(privateKey) && stillServes(leaf, authority, hosts)) {
    return { cert: leaf.toString(), key };
  }
  const issued = await issueCertificate(authority, { hosts, key: privateKey && key });
  saveServingCertificate(directory, issued);
  return issued;
}

export function saveServingCertificate(directory: string, { cert, key }: Credentials): void {
  replaceFile(join(directory, "tls.key"), key);
  replaceFile(join(directory, "tls.crt"), cert);
}

function stillServes(leaf: X509Certificate, authority: Credentials, hosts: string[]): boolean {
  const { dnsNames, ipAddresses, notAfter } = summarizeCertificate(leaf);
  return (
    [...dnsNames, ...ipAddresses].sort().join() === hosts.toSorted().join() &&
    Date.parse(notAfter) - Date.now() > RENEW_BEFORE_MS &&
    findCertificateProblems([leaf], { roots: parseCertificates(authority.cert) }).length === 0
  );
}
