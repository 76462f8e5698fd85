import type { X509Certificate } from "node:crypto";
import { type CertificateSummary, coversHost, summarizeCertificate } from "./inspect.js";

export interface CertificateProblem {
  code:
    | "negative-serial"
    | "expired"
    | "not-yet-valid"
    | "no-san"
    | "wrong-host"
    | "unknown-authority"
    | "authority-expired"
    | "authority-not-yet-valid"
    | "wrong-usage";
  message: string;
  fix: string;
}

export interface Expectation {
  /** The URL or host that the apiserver calls. */
  host?: string;
  /** The caBundle's certificates. Left out, trust is not checked. */
  roots?: readonly X509Certificate[];
  at?: Date;
}

/** Why Go would refuse a server that presents `chain` (leaf first). Go reports only the first of these. */
export function findCertificateProblems(
  [leaf, ...intermediates]: readonly X509Certificate[],
  { host, roots, at = new Date() }: Expectation = {},
): CertificateProblem[] {
  if (!leaf) return [];
  const summary = summarizeCertificate(leaf);
  return [
    checkSerial(summary),
    checkDates(summary, at),
    host === undefined ? undefined : checkHost(summary, host),
    roots && checkTrust(leaf, intermediates, roots, at),
    checkUsage(summary),
  ].filter((problem) => problem !== undefined);
}

/** Whether one of `roots` is behind `chain`, whatever their dates. */
export function isTrusted(chain: readonly X509Certificate[], roots: readonly X509Certificate[]): boolean {
  return findCertificateProblems(chain, { roots }).every(({ code }) => code !== "unknown-authority");
}

function checkSerial({ serial }: CertificateSummary): CertificateProblem | undefined {
  if (!serial.startsWith("-")) return undefined;
  return {
    code: "negative-serial",
    message: `The certificate's serial number is negative (${serial}), which Go 1.23 and later refuse.`,
    fix: "Issue it again with a positive serial number.",
  };
}

function checkDates({ notBefore, notAfter }: CertificateSummary, at: Date): CertificateProblem | undefined {
  if (at > new Date(notAfter)) {
    return {
      code: "expired",
      message: `The certificate expired at ${notAfter}.`,
      fix: "Renew it, and make sure that the server loads the new one.",
    };
  }
  if (at >= new Date(notBefore)) return undefined;
  return {
    code: "not-yet-valid",
    message: `The certificate is not valid until ${notBefore}.`,
    fix: "Check the clocks of the issuer and the apiserver, or issue it again.",
  };
}

function checkHost(summary: CertificateSummary, host: string): CertificateProblem | undefined {
  if (coversHost(summary, host)) return undefined;
  const names = [...summary.dnsNames, ...summary.ipAddresses];
  const fix = `Issue a certificate with a SAN for ${host}.`;
  return names.length === 0
    ? {
        code: "no-san",
        message: `The certificate has no SAN, and Go ignores its name (${summary.subject}).`,
        fix,
      }
    : { code: "wrong-host", message: `The certificate is for ${names.join(", ")}, not ${host}.`, fix };
}

function checkUsage({ usages, isAuthority }: CertificateSummary): CertificateProblem | undefined {
  if (isAuthority || usages.length === 0 || usages.includes("server") || usages.includes("any"))
    return undefined;
  return {
    code: "wrong-usage",
    message: `The certificate's extended key usage is ${usages.join(", ")}, so it cannot identify a server.`,
    fix: "Issue it again with the serverAuth usage.",
  };
}

function checkTrust(
  leaf: X509Certificate,
  intermediates: readonly X509Certificate[],
  roots: readonly X509Certificate[],
  at: Date,
): CertificateProblem | undefined {
  if (roots.some((root) => root.raw.equals(leaf.raw))) return undefined;
  const isCurrent = (authority: X509Certificate): boolean => !checkDates(summarizeCertificate(authority), at);
  if (findPath(leaf, intermediates.filter(isCurrent), roots.filter(isCurrent))) return undefined;

  const lapsed = findPath(leaf, intermediates, roots)?.find((authority) => !isCurrent(authority));
  if (lapsed) {
    const { subject, notBefore, notAfter } = summarizeCertificate(lapsed);
    const fix = "Issue the certificate from a CA that is valid now, and put that CA in the caBundle.";
    return at > new Date(notAfter)
      ? { code: "authority-expired", message: `The CA ${subject} expired at ${notAfter}.`, fix }
      : {
          code: "authority-not-yet-valid",
          message: `The CA ${subject} is not valid until ${notBefore}.`,
          fix,
        };
  }
  const { issuer } = summarizeCertificate(intermediates.at(-1) ?? leaf);
  const trusted = roots.map((root) => summarizeCertificate(root).subject).join("; ") || "nothing";
  return {
    code: "unknown-authority",
    message: `The certificate's chain ends at ${issuer}, but the bundle trusts ${trusted}.`,
    fix: "Put the CA that signed it in the caBundle. If an intermediate signed it, serve that too, after the leaf.",
  };
}

/** The authorities from the leaf's issuer up to a root. Each is tried once, so a loop of signatures ends. */
function findPath(
  leaf: X509Certificate,
  intermediates: readonly X509Certificate[],
  roots: readonly X509Certificate[],
): X509Certificate[] | undefined {
  const untried = new Set(intermediates);
  const climb = (child: X509Certificate): X509Certificate[] | undefined => {
    const signedIt = (parent: X509Certificate): boolean =>
      parent.ca && parent.subject === child.issuer && child.verify(parent.publicKey);
    const root = roots.find(signedIt);
    if (root) return [root];
    for (const parent of untried) {
      if (!signedIt(parent)) continue;
      untried.delete(parent);
      const rest = climb(parent);
      if (rest) return [parent, ...rest];
    }
    return undefined;
  };
  return climb(leaf);
}
