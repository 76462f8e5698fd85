import type { X509Certificate } from "node:crypto";
import { isIP } from "node:net";
import * as der from "./der.js";
import { addressBytes } from "./hosts.js";

export type Usage = "server" | "client";

export interface Subject {
  commonName: string;
  /** Kubernetes reads these as a client's groups. */
  organizations?: readonly string[];
}

export const USAGE_OIDS: Record<Usage, string> = { server: "1.3.6.1.5.5.7.3.1", client: "1.3.6.1.5.5.7.3.2" };

const EXTENSION_OIDS = {
  subjectKeyIdentifier: "2.5.29.14",
  keyUsage: "2.5.29.15",
  subjectAltName: "2.5.29.17",
  basicConstraints: "2.5.29.19",
  authorityKeyIdentifier: "2.5.29.35",
  extendedKeyUsage: "2.5.29.37",
} as const;

type ExtensionName = keyof typeof EXTENSION_OIDS;

/** The tags of a GeneralName. */
export const NAME_TAGS = { dns: 2, ip: 7 } as const;

export function distinguishedName({ commonName, organizations = [] }: Subject): der.Der {
  const attribute = (type: string, value: string): der.Der =>
    der.set(der.sequence(der.oid(type), der.text(value)));
  return der.sequence(
    ...organizations.map((name) => attribute("2.5.4.10", name)),
    attribute("2.5.4.3", commonName),
  );
}

export function extension(name: ExtensionName, value: der.Der): der.Der {
  const critical = name === "keyUsage" || name === "basicConstraints" ? [der.TRUE] : [];
  return der.sequence(der.oid(EXTENSION_OIDS[name]), ...critical, der.octets(der.encode(value)));
}

/** An address must be an IP entry: Go never matches one against a DNS entry. */
export function alternativeNames(hosts: readonly string[]): der.Der {
  const names = hosts.map((host) =>
    isIP(host) ? der.tagged(NAME_TAGS.ip, addressBytes(host)) : der.tagged(NAME_TAGS.dns, Buffer.from(host)),
  );
  return extension("subjectAltName", der.sequence(...names));
}

/** The subject exactly as encoded. Go finds an issuer by comparing these bytes. */
export function readSubject(certificate: X509Certificate): der.Der {
  return fieldsOf(certificate).filter((field) => !der.hasTag(field, 0))[4] as der.Der;
}

export function readExtension(certificate: X509Certificate, name: ExtensionName): der.Der | undefined {
  const [extensions] = der.itemsOf(fieldsOf(certificate).find((field) => der.hasTag(field, 3)));
  const wanted = der.oid(EXTENSION_OIDS[name]).value;
  const found = der.itemsOf(extensions).find((entry) => der.itemsOf(entry)[0]?.value === wanted);
  const value = der.itemsOf(found).at(-1);
  return value && der.decode(der.bytesOf(value));
}

function fieldsOf(certificate: X509Certificate): der.Der[] {
  return der.itemsOf(der.itemsOf(der.decode(certificate.raw))[0]);
}
