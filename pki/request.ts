import * as der from "./der.js";
import { alternativeNames, distinguishedName, type Subject } from "./fields.js";
import { hostsOf } from "./hosts.js";
import { generateKey, publicKeyInfo, signed } from "./keys.js";

const EXTENSION_REQUEST = "1.2.840.113549.1.9.14";

/** A new key and a PKCS #10 request to certify it for these hosts, as PEM. */
export function createSigningRequest(
  subject: Subject,
  hosts: readonly string[],
): { request: string; key: string } {
  const key = generateKey();
  const extensions = der.sequence(alternativeNames(hostsOf(hosts)));
  const request = signed(key, () =>
    der.sequence(
      der.integer(0n),
      distinguishedName(subject),
      publicKeyInfo(key),
      der.tagged(0, [der.sequence(der.oid(EXTENSION_REQUEST), der.set(extensions))]),
    ),
  );
  return { request: der.toPem("CERTIFICATE REQUEST", request), key };
}
