import type { X509Certificate } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { hostOf } from "../../pki/hosts.js";
import { type CertificateSummary, summarizeCertificate } from "../../pki/inspect.js";
import { parseCertificates } from "../../pki/pem.js";
import { type CertificateProblem, findCertificateProblems } from "../../pki/verify.js";
import { readText } from "../manifests/read.js";
import { LabError } from "../system/errors.js";
import { findStateDirectory } from "../system/state-directory.js";

export interface Inspection {
  file: string;
  /** The bundle that trust was checked against, if any. */
  ca?: string;
  certificates: CertificateSummary[];
  problems: CertificateProblem[];
}

/** Examines a certificate file, or a folder's `tls.crt`, as the apiserver would. */
export function inspectFile(path: string | undefined, options: { ca?: string; host?: string }): Inspection {
  const file = locate(path);
  const chain = readCertificates(file);
  const beside = join(dirname(file), "ca.crt");
  const ca = options.ca ?? (!chain[0]?.ca && existsSync(beside) ? beside : undefined);
  const problems = findCertificateProblems(chain, {
    host: options.host === undefined ? undefined : hostOf(options.host),
    roots: ca === undefined ? undefined : readCertificates(ca),
  });
  return { file, ca, certificates: chain.map(summarizeCertificate), problems };
}

/** Reads PEM, or PEM in base64 as a caBundle holds it. */
export function readCertificates(file: string): X509Certificate[] {
  const text = readText(file);
  // Node decodes any text, and would find one of a manifest's certificates by chance.
  const pem = /^[\w+/=\s"']*$/.test(text) ? Buffer.from(text, "base64").toString() : text;
  const certificates = parseCertificates(pem);
  const blocks = pem.split("-----BEGIN CERTIFICATE-----").length - 1;
  if (certificates.length > 0 && certificates.length === blocks) return certificates;
  throw blocks > 0
    ? new LabError(
        `${file} holds a certificate that is cut short or damaged.`,
        "Copy it again from where it was issued.",
      )
    : new LabError(
        `${file} holds no PEM certificate.`,
        "Give a file that has -----BEGIN CERTIFICATE-----, as it is or in base64.",
      );
}

function locate(path: string | undefined): string {
  const state = path === undefined ? findStateDirectory(".", "pki") : undefined;
  const place = path ?? (state && join(state, "pki"));
  if (!place)
    throw new LabError("There is no .hooklab/pki here.", "Name a certificate file, or run: hooklab pki init");
  if (!statSync(place, { throwIfNoEntry: false })?.isDirectory()) return place;
  return join(
    place,
    existsSync(join(place, "tls.crt")) || !existsSync(join(place, "ca.crt")) ? "tls.crt" : "ca.crt",
  );
}
