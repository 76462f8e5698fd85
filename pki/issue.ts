import { type CertificateOptions, signCertificate } from "./certificate.js";
import type { Credentials } from "./credentials.js";
import * as der from "./der.js";
import { alternativeNames, extension, type Subject, USAGE_OIDS, type Usage } from "./fields.js";
import { hostsOf } from "./hosts.js";
import { generateKey } from "./keys.js";

export const LEAF_DAYS = 365;

// RFC 5280's bound. Clients match the SANs, so nothing is lost by cutting a long name here.
const LONGEST_COMMON_NAME = 64;
const DIGITAL_SIGNATURE: der.Der = der.bits(Buffer.of(0b1000_0000), 7);

export interface IssueOptions extends CertificateOptions, Partial<Subject> {
  /** URLs, DNS names or IP addresses. With none, the certificate has no SAN, as a client's may. */
  hosts: readonly string[];
  /** `["server"]` by default. */
  usages?: readonly Usage[];
}

/** Issues a leaf in memory. `cert` holds the leaf alone: append an intermediate's `cert` to serve a chain. */
export async function issueCertificate(authority: Credentials, options: IssueOptions): Promise<Credentials> {
  const hosts = hostsOf(options.hosts);
  const usages = (options.usages ?? ["server"]).map((usage) => der.oid(USAGE_OIDS[usage]));
  return signCertificate({
    ...options,
    key: options.key ?? generateKey(),
    issuer: authority,
    subject: {
      commonName: options.commonName ?? hosts[0]?.slice(0, LONGEST_COMMON_NAME) ?? "hooklab",
      organizations: options.organizations,
    },
    defaultDays: LEAF_DAYS,
    extensions: [
      extension("basicConstraints", der.sequence()),
      extension("keyUsage", DIGITAL_SIGNATURE),
      extension("extendedKeyUsage", der.sequence(...usages)),
      ...(hosts.length > 0 ? [alternativeNames(hosts)] : []),
    ],
  });
}
