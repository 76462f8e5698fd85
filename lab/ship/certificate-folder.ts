// What `hooklab pki` does to a folder of certificates.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ensureAuthority } from "../../pki/authority.js";
import { DAY_MS } from "../../pki/certificate.js";
import { type Credentials, caBundleOf } from "../../pki/credentials.js";
import { readIfPresent, replaceFile } from "../../pki/files.js";
import { issueCertificate, LEAF_DAYS } from "../../pki/issue.js";
import { parseCertificates } from "../../pki/pem.js";
import { ensureServingCertificate, saveServingCertificate } from "../../pki/serving.js";
import { findCertificateProblems } from "../../pki/verify.js";
import { formatYaml } from "../manifests/yaml.js";
import { LabError } from "../system/errors.js";
import { ensureStateDirectory, findStateDirectory } from "../system/state-directory.js";
import { secretFileOf, tlsSecret } from "./tls-secret.js";

export interface IssuedCertificate extends Credentials {
  /** The CA that vouches for it. */
  caCert: string;
}

/** Where `dev` keeps its CA: in the nearest state folder that has one, or in a new one here. */
export function defaultPkiFolder(): string {
  return join(findStateDirectory(".", "pki") ?? ensureStateDirectory("."), "pki");
}

/** Leaves a leaf for these hosts in `folder`. A suitable one is kept, unless `days` or `force` asks for another. */
export async function issueInFolder(
  folder: string,
  hosts: string[],
  { days, force }: { days?: number; force?: boolean },
): Promise<IssuedCertificate> {
  const authority = await ensureAuthority(folder);
  if (days === undefined && !force) {
    return { ...(await ensureServingCertificate(folder, authority, hosts)), caCert: authority.cert };
  }
  const leaf = await issueCertificate(authority, {
    hosts,
    notAfter: new Date(Date.now() + (days ?? LEAF_DAYS) * DAY_MS),
  });
  saveServingCertificate(folder, leaf);
  return { ...leaf, caCert: authority.cert };
}

/** Throws if `folder` holds a leaf that came from elsewhere, which issuing would destroy. */
export function refuseForeignLeaf(folder: string): void {
  const present = ["tls.crt", "tls.key"].find((name) => existsSync(join(folder, name)));
  if (!present) return;
  const certificatesIn = (name: string): ReturnType<typeof parseCertificates> =>
    parseCertificates(readIfPresent(join(folder, name)) ?? "");
  const chain = certificatesIn("tls.crt");
  const problems = findCertificateProblems(chain, { roots: certificatesIn("ca.crt") });
  // Only hooklab writes ca.b64.
  if (
    chain.length > 0 &&
    existsSync(join(folder, "ca.b64")) &&
    !problems.some(({ code }) => code === "unknown-authority")
  )
    return;
  throw new LabError(
    `${join(folder, present)} was not issued by hooklab in this folder.`,
    "Choose another --dir, or pass --force to replace it.",
  );
}

/** Throws if `folder` holds a CA, whose `ca.crt` a cluster's would replace. */
export function refuseAuthorityFolder(folder: string): void {
  if (!existsSync(join(folder, "ca.key"))) return;
  throw new LabError(
    `${folder} holds a CA of its own, and --via-csr writes the cluster's ca.crt.`,
    "Choose another --dir.",
  );
}

export function saveClusterIssued(folder: string, issued: IssuedCertificate): void {
  saveServingCertificate(folder, issued);
  replaceFile(join(folder, "ca.crt"), issued.caCert);
  replaceFile(join(folder, "ca.b64"), caBundleOf({ cert: issued.caCert }));
}

export function saveSecret(
  folder: string,
  service: { name: string; namespace: string },
  issued: IssuedCertificate,
): string {
  const file = join(folder, secretFileOf(service));
  replaceFile(file, formatYaml([tlsSecret(service, issued, issued.caCert)]));
  return file;
}
