// What `hooklab pki` does to a folder of certificates.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { AUTHORITY_NAME, ensureAuthority } from "../../pki/authority.js";
import { DAY_MS } from "../../pki/certificate.js";
import { type Credentials, caBundleOf } from "../../pki/credentials.js";
import { readIfPresent, replaceFile } from "../../pki/files.js";
import { issueCertificate, LEAF_DAYS } from "../../pki/issue.js";
import { parseCertificates } from "../../pki/pem.js";
import { ensureServingCertificate, saveServingCertificate } from "../../pki/serving.js";
import { isTrusted } from "../../pki/verify.js";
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

/**
 * Throws if `folder` holds a leaf that came from elsewhere, which issuing would destroy. In hooklab's own
 * folder, files that make no certificate are taken to be its own, damaged.
 */
export function refuseForeignLeaf(folder: string, isOwnFolder: boolean): void {
  const present = ["tls.crt", "tls.key"].find((name) => existsSync(join(folder, name)));
  if (!present || (isOwnLeaf(folder) ?? isOwnFolder)) return;
  throw new LabError(
    `${join(folder, present)} was not issued by hooklab in this folder.`,
    "Choose another --dir, or pass --force to replace it.",
  );
}

function isOwnLeaf(folder: string): boolean | undefined {
  const [chain = [], roots = []] = ["tls.crt", "ca.crt"].map((name) =>
    parseCertificates(readIfPresent(join(folder, name)) ?? ""),
  );
  if (!chain[0]) return undefined;
  // Only hooklab writes ca.b64. A leaf may outlive its CA, which the user deletes to get another.
  const isFromHere = isTrusted(chain, roots) || chain[0].issuer?.startsWith(`CN=${AUTHORITY_NAME} `) === true;
  return isFromHere && existsSync(join(folder, "ca.b64"));
}

/** Throws if `folder` holds a CA or the user's copy of one, whose `ca.crt` a cluster's would replace. */
export function refuseAuthorityFolder(folder: string): void {
  const has = (name: string): boolean => existsSync(join(folder, name));
  if (!has("ca.key") && (!has("ca.crt") || has("ca.b64"))) return;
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
