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

// In the subject of a leaf that a lab made for itself, which tells it from one that the user asked for.
const LAB_ORGANIZATION = "hooklab dev";

/**
 * The leaf in `directory` (`tls.crt`, `tls.key`). It is issued anew when it is absent or damaged, when its
 * hosts or its CA differ, or in its last 30 days.
 */
export async function ensureServingCertificate(
  directory: string,
  authority: Credentials,
  targets: readonly string[],
  forLab = false,
): Promise<Credentials> {
  const hosts = hostsOf(targets);
  const key = readOrCreate(join(directory, "tls.key"), generateKey);
  const privateKey = parsePrivateKey(key);
  const leaf = readLeaf(directory);
  // A renewal keeps the key and so swaps one file. Other hosts get another, or one could pose as the other.
  const keepsKey =
    privateKey !== undefined && (!leaf || (namesExactly(leaf, hosts) && isLabs(leaf) === forLab));
  if (leaf && keepsKey && leaf.checkPrivateKey(privateKey) && stillServes(leaf, authority)) {
    return { cert: leaf.toString(), key };
  }
  const issued = await issueCertificate(authority, {
    hosts,
    key: keepsKey ? key : undefined,
    organizations: forLab ? [LAB_ORGANIZATION] : [],
  });
  saveServingCertificate(directory, issued);
  return issued;
}

/** As `ensureServingCertificate`, but a leaf of the user's stays as it is, and the lab's is then not saved. */
export function ensureLabCertificate(
  directory: string,
  authority: Credentials,
  hosts: readonly string[],
): Promise<Credentials> {
  const leaf = readLeaf(directory);
  return leaf && !isLabs(leaf)
    ? issueCertificate(authority, { hosts })
    : ensureServingCertificate(directory, authority, hosts, true);
}

export function saveServingCertificate(directory: string, { cert, key }: Credentials): void {
  replaceFile(join(directory, "tls.key"), key);
  replaceFile(join(directory, "tls.crt"), cert);
}

function readLeaf(directory: string): X509Certificate | undefined {
  return parseCertificates(readIfPresent(join(directory, "tls.crt")) ?? "")[0];
}

function isLabs(leaf: X509Certificate): boolean {
  // Node gives `undefined` for an empty name.
  return leaf.subject?.startsWith(`O=${LAB_ORGANIZATION}\n`) === true;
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
