import { randomBytes, X509Certificate } from "node:crypto";
import type { Credentials } from "./credentials.js";
import * as der from "./der.js";
import { distinguishedName, extension, readExtension, readSubject, type Subject } from "./fields.js";
import { keyIdentifier, publicKeyInfo, signed } from "./keys.js";

export const DAY_MS = 86_400_000;

// A cluster in a virtual machine often runs a little behind its host's clock.
const CLOCK_SKEW_MS = 3_600_000;

export interface CertificateOptions {
  /** An hour ago by default, or a day before a `notAfter` that has passed. */
  notBefore?: Date;
  notAfter?: Date;
  /** Positive. Random by default. */
  serial?: bigint;
  /** The private key to certify, as PEM. New by default. */
  key?: string;
}

interface CertificatePlan extends CertificateOptions {
  key: string;
  subject: Subject;
  defaultDays: number;
  extensions: der.Der[];
  /** Absent for a self-signed certificate. */
  issuer?: Credentials;
}

/** Encodes and signs one X.509 v3 certificate. */
export function signCertificate(plan: CertificatePlan): Credentials {
  const now = Date.now();
  const notAfter =
    plan.notAfter ?? new Date(Math.max(now, +(plan.notBefore ?? 0)) + plan.defaultDays * DAY_MS);
  const notBefore = plan.notBefore ?? new Date(+notAfter < now ? +notAfter - DAY_MS : now - CLOCK_SKEW_MS);
  const subject = distinguishedName(plan.subject);
  const publicKey = publicKeyInfo(plan.key);
  const issuer = plan.issuer && new X509Certificate(plan.issuer.cert);
  const issuerKeyId = issuer && readExtension(issuer, "subjectKeyIdentifier");

  const extensions = [
    ...plan.extensions,
    extension("subjectKeyIdentifier", der.octets(keyIdentifier(publicKey))),
  ];
  if (issuerKeyId) {
    extensions.push(
      extension("authorityKeyIdentifier", der.sequence(der.tagged(0, der.bytesOf(issuerKeyId)))),
    );
  }
  const certificate = signed(plan.issuer?.key ?? plan.key, (algorithm) =>
    der.sequence(
      der.tagged(0, [der.integer(2n)]),
      der.integer(plan.serial ?? BigInt(`0x${randomBytes(16).toString("hex")}`)),
      algorithm,
      issuer ? readSubject(issuer) : subject,
      der.sequence(der.time(notBefore), der.time(notAfter)),
      subject,
      publicKey,
      der.tagged(3, [der.sequence(...extensions)]),
    ),
  );
  return { cert: der.toPem("CERTIFICATE", certificate), key: plan.key };
}
