import { readFile } from "node:fs/promises";
import type { Credentials } from "../../pki/credentials.js";
import { parseCertificates, parsePrivateKey } from "../../pki/pem.js";
import { describeError, LabError } from "../system/errors.js";

// The kubelet swaps a symlink two levels above the files, which no watch on them reports. Reading does.
const CHECK_EVERY_MS = 500;

export interface CertificateFiles {
  certFile: string;
  keyFile: string;
}

export interface MountedCertificate extends Credentials {
  notAfter: Date;
  serial: string;
}

/** Reads the pair, and throws unless it can be served. */
export async function readCertificate({ certFile, keyFile }: CertificateFiles): Promise<MountedCertificate> {
  const fix =
    "Mount a TLS Secret there, or run `hooklab pki issue localhost` and pass --cert-dir .hooklab/pki.";
  const read = (file: string): Promise<string> =>
    readFile(file, "utf8").catch((error) => {
      throw new LabError(`Cannot read ${file}: ${describeError(error).message}`, fix);
    });
  const chain = parseCertificates(await read(certFile));
  const key = await read(keyFile);
  const [leaf] = chain;
  const privateKey = parsePrivateKey(key);
  if (!leaf) throw new LabError(`${certFile} is not a PEM certificate.`, fix);
  if (!privateKey) throw new LabError(`${keyFile} is not an unencrypted PEM private key.`, fix);
  if (!leaf.checkPrivateKey(privateKey)) throw new LabError(`${keyFile} is not the key of ${certFile}.`, fix);
  return { cert: chain.join(""), key, notAfter: new Date(leaf.validTo), serial: leaf.serialNumber };
}

export interface RotationListener {
  onChange(certificate: MountedCertificate): void;
  /** Told once of each problem that lasts. The certificate in use stays. */
  onProblem(message: string): void;
}

/** Follows the files until the returned function is called. */
export function followCertificate(
  files: CertificateFiles,
  first: Credentials,
  { onChange, onProblem }: RotationListener,
): () => void {
  let current = first.cert;
  // The text that last made a good pair. A new key always comes with a new certificate.
  let checked = "";
  let problem = { message: "", times: 0 };
  const timer = setInterval(async () => {
    try {
      const text = await readFile(files.certFile, "utf8");
      if (text === checked) return;
      const next = await readCertificate(files);
      if (next.cert !== current) onChange(next);
      [current, checked] = [next.cert, text];
      problem = { message: "", times: 0 };
    } catch (error) {
      const { message } = describeError(error);
      problem = { message, times: message === problem.message ? problem.times + 1 : 1 };
      // A first mismatch may be a read between the swap of one file and the other.
      if (problem.times === 2) onProblem(message);
    }
  }, CHECK_EVERY_MS);
  return () => clearInterval(timer);
}
