import { createAuthority } from "../../../pki/authority.js";
import { DAY_MS } from "../../../pki/certificate.js";
import type { Credentials } from "../../../pki/credentials.js";
import { hostOf } from "../../../pki/hosts.js";
import { type IssueOptions, issueCertificate } from "../../../pki/issue.js";
import type { Lab } from "../../session/lab.js";
import type { StandingEffect, Undo } from "../effect.js";
import { reregister } from "../registration.js";

// All of these are made in memory, so no fault can touch the stored CA or certificate.

export const expiredCert: StandingEffect = misissued(() => ({ notAfter: daysFromNow(-1) }));
export const futureCert: StandingEffect = misissued(() => ({ notBefore: daysFromNow(1) }));
export const clientOnlyEku: StandingEffect = misissued(() => ({ usages: ["client"] }));
export const cnOnly: StandingEffect = misissued((lab) => ({ hosts: [], commonName: hostOf(lab.url) }));

// With an address too, since Go words it differently for a certificate that has none.
export const wrongSan: StandingEffect = misissued(() => ({ hosts: ["webhook.staging.svc", "192.0.2.10"] }));

export const unknownCa: StandingEffect = async ({ lab }) => {
  const root = await createAuthority({ commonName: "Example Root CA" });
  const { cert, key } = await issueFor(lab, root);
  return present(lab, { cert: cert + root.cert, key });
};

export const missingIntermediate: StandingEffect = async ({ lab }) => {
  const intermediate = await createAuthority({
    commonName: "hooklab intermediate CA",
    issuer: lab.authority,
  });
  return present(lab, await issueFor(lab, intermediate));
};

export const expiredCa: StandingEffect = async (context) => {
  const root = await createAuthority({ notBefore: daysFromNow(-366), notAfter: daysFromNow(-1) });
  const leaf = await issueFor(context.lab, root, { notBefore: daysFromNow(-30) });
  const restoreBundle = await reregister(context, () => ({ caBundle: root.cert }));
  const restoreCertificate = await present(context.lab, leaf);
  return () => restoreCertificate().then(restoreBundle);
};

export const garbledCaBundle: StandingEffect = (context) =>
  reregister(context, ({ caBundle }) => ({ caBundle: Buffer.from(caBundle).toString("base64") }));

function misissued(mistake: (lab: Lab) => Partial<IssueOptions>): StandingEffect {
  return async ({ lab }) => present(lab, await issueFor(lab, lab.authority, mistake(lab)));
}

function issueFor(lab: Lab, issuer: Credentials, options?: Partial<IssueOptions>): Promise<Credentials> {
  return issueCertificate(issuer, { hosts: [lab.url, "127.0.0.1", "localhost"], ...options });
}

async function present({ listener, certificate }: Lab, credentials: Credentials): Promise<Undo> {
  await listener.present(credentials);
  return () => listener.present(certificate);
}

function daysFromNow(days: number): Date {
  return new Date(Date.now() + days * DAY_MS);
}
