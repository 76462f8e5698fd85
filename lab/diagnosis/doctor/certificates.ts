import type { X509Certificate } from "node:crypto";
import { rootCertificates } from "node:tls";
import { caBundleOf } from "../../../pki/credentials.js";
import { summarizeCertificate } from "../../../pki/inspect.js";
import { parseCertificates } from "../../../pki/pem.js";
import { type CertificateProblem, findCertificateProblems } from "../../../pki/verify.js";
import { shellWord } from "../../system/shell.js";
import type { CauseName } from "../explain/explain.js";
import type { Symptom } from "./finding.js";
import { type Patient, patchCommand } from "./patients.js";
import { bundleOf, type Survey } from "./survey.js";

const CAUSES: Record<CertificateProblem["code"], CauseName> = {
  "negative-serial": "negative-serial",
  expired: "expired-cert",
  "not-yet-valid": "future-cert",
  "no-san": "cn-only",
  "wrong-host": "wrong-san",
  "unknown-authority": "unknown-ca",
  "authority-expired": "expired-ca",
  "authority-not-yet-valid": "future-cert",
  "wrong-usage": "client-only-eku",
};

/** A caBundle that holds no certificate fails every call before any connection. */
export function checkBundle(patient: Patient, { place }: Survey): Symptom | undefined {
  const text = bundleOf(patient);
  if (text === "" || parseCertificates(text).length > 0) return undefined;
  const inner = Buffer.from(text, "base64").toString();
  const cause = "garbled-ca-bundle";
  if (parseCertificates(inner).length === 0)
    return { cause, evidence: "caBundle, decoded from base64, holds no PEM certificate." };
  return {
    cause,
    evidence: "caBundle gives a PEM certificate only after it is decoded from base64 twice.",
    command: patchCommand(place, patient, "clientConfig/caBundle", caBundleOf({ cert: inner })),
  };
}

/** The first thing that Go would hold against the chain that a server presents. The evidence names the rest. */
export function checkChain(
  chain: X509Certificate[],
  host: string,
  patient: Patient,
  survey: Survey,
): Symptom | undefined {
  // With no caBundle, the apiserver trusts its machine's roots. Node's are the nearest that we have.
  const roots = parseCertificates(bundleOf(patient) || rootCertificates.join("\n"));
  const problems = findCertificateProblems(chain, { host, roots });
  const [first] = problems;
  if (!first) return undefined;
  if (first.code === "unknown-authority") return explainDistrust(chain, roots, patient, survey);
  // A certificate from the lab's CA helps only a webhook that trusts that CA.
  const ours = survey.place.lab?.authority.cert.trim();
  const canReissue = !first.code.startsWith("authority") && ours && bundleOf(patient).includes(ours);
  return {
    cause: CAUSES[first.code],
    evidence: problems.map(({ message }) => message).join(" "),
    command: canReissue ? `hooklab pki issue --force ${shellWord(host)}` : undefined,
  };
}

/** Go has one text for a CA that is not trusted and for a chain with a gap. */
function explainDistrust(
  chain: X509Certificate[],
  roots: X509Certificate[],
  patient: Patient,
  survey: Survey,
): Symptom {
  const top = chain.at(-1) as X509Certificate;
  const { issuer } = summarizeCertificate(top);
  const signedTop = (parent: X509Certificate): boolean =>
    parent.subject === top.issuer && top.verify(parent.publicKey);
  const isRoot = (certificate: X509Certificate): boolean => certificate.subject === certificate.issuer;
  const trusted = bundleOf(patient)
    ? `caBundle holds ${roots.map((root) => summarizeCertificate(root).subject).join("; ")}`
    : "there is no caBundle";
  const sent = `The server sends ${chain.length === 1 ? "one certificate" : `${chain.length} certificates`}`;
  const isNamesake = roots.some((root) => root.subject === top.issuer);
  const namesake = isNamesake ? ", which has that name but another key" : "";

  const known = survey.authorities.find(signedTop);
  if (isRoot(top) || isNamesake || (known && isRoot(known))) {
    return {
      cause: "unknown-ca",
      evidence: `${sent}, under the root ${issuer}, but ${trusted}${namesake}.`,
      // Only a CA that the cluster trusts elsewhere is offered: any server can send a root of its own.
      command:
        known &&
        patchCommand(survey.place, patient, "clientConfig/caBundle", caBundleOf({ cert: known.toString() })),
    };
  }
  const gap = `${sent}. The issuer, ${issuer}, is not among them, and ${trusted}.`;
  const seemsIntermediate =
    known || top.infoAccess?.includes("CA Issuers") || /intermediate|issuing|subordinate/i.test(issuer);
  return seemsIntermediate && bundleOf(patient)
    ? { cause: "missing-intermediate", evidence: `${gap} That issuer appears to be an intermediate CA.` }
    : {
        cause: "unknown-ca",
        evidence: `${gap} Should that issuer be an intermediate CA, the server must send it too.`,
      };
}
