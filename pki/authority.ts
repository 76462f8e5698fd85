import { existsSync } from "node:fs";
import { join } from "node:path";
import { type CertificateOptions, signCertificate } from "./certificate.js";
import { type Credentials, caBundleOf } from "./credentials.js";
import * as der from "./der.js";
import { PkiError } from "./errors.js";
import { extension } from "./fields.js";
import { readOrCreate, replaceFile } from "./files.js";
import { generateKey, keyIdentifier, publicKeyInfo } from "./keys.js";
import { parseCertificates, parsePrivateKey } from "./pem.js";

export const AUTHORITY_NAME = "hooklab CA";

const AUTHORITY_DAYS = 3650;
const SIGN_DATA_CERTIFICATES_AND_CRLS: der.Der = der.bits(Buffer.of(0b1000_0110), 1);

export interface AuthorityOptions extends CertificateOptions {
  commonName?: string;
  /** Makes an intermediate, signed by this authority. */
  issuer?: Credentials;
}

/** Makes a CA in memory. */
export async function createAuthority(options: AuthorityOptions = {}): Promise<Credentials> {
  return signAuthority(options);
}

/** The CA in `directory` (`ca.crt`, `ca.key`, `ca.b64`), made on first use. A faulty one is never replaced. */
export async function ensureAuthority(directory: string): Promise<Credentials> {
  const certFile = join(directory, "ca.crt");
  const keyFile = join(directory, "ca.key");
  const refuse = (problem: string): PkiError =>
    new PkiError(
      problem,
      `Restore the CA's files, or delete ca.crt and ca.key in ${directory} to get a new CA. Whatever trusts the old CA then needs the new caBundle.`,
    );

  // The key is settled first and the certificate follows from it, so that racing processes agree on both.
  if (existsSync(certFile) && !existsSync(keyFile))
    throw refuse(`${keyFile} is missing, so the CA cannot sign.`);
  const key = readOrCreate(keyFile, generateKey);
  const privateKey = parsePrivateKey(key);
  if (!privateKey) throw refuse(`${keyFile} is not an unencrypted PEM private key.`);

  const certificates = parseCertificates(readOrCreate(certFile, () => signAuthority({ key }).cert));
  const [certificate] = certificates;
  if (!certificate) throw refuse(`${certFile} is not a PEM certificate.`);
  if (!certificate.ca) throw refuse(`${certFile} is not the certificate of a CA.`);
  if (!certificate.checkPrivateKey(privateKey)) throw refuse(`${keyFile} is not the key of ${certFile}.`);
  if (certificate.checkIssued(certificate) && !certificate.verify(certificate.publicKey)) {
    throw refuse(`${certFile} is damaged: its signature does not match.`);
  }
  if (Date.parse(certificate.validTo) < Date.now())
    throw refuse(`${certFile} expired on ${certificate.validTo}.`);

  const authority = { cert: certificates.join(""), key };
  replaceFile(join(directory, "ca.b64"), caBundleOf(authority));
  return authority;
}

function signAuthority({ key = generateKey(), commonName, ...options }: AuthorityOptions): Credentials {
  // The key shows in the name, so that two CAs can be told apart in an error message.
  const mark = keyIdentifier(publicKeyInfo(key)).toString("hex", 0, 4);
  return signCertificate({
    ...options,
    key,
    subject: { commonName: commonName ?? `${AUTHORITY_NAME} ${mark}` },
    defaultDays: AUTHORITY_DAYS,
    extensions: [
      extension("basicConstraints", der.sequence(der.TRUE)),
      extension("keyUsage", SIGN_DATA_CERTIFICATES_AND_CRLS),
    ],
  });
}
