import { createHash, createPrivateKey, createPublicKey, generateKeyPairSync, sign } from "node:crypto";
import { bits, bytesOf, type Der, decode, encode, itemsOf, NULL, oid, sequence } from "./der.js";
import { PkiError } from "./errors.js";

// hooklab makes only EC keys, but it also signs with a CA that the user brings.
const SIGNATURES: Record<string, { algorithm: Der; hash: string | null }> = {
  ec: { algorithm: sequence(oid("1.2.840.10045.4.3.2")), hash: "sha256" },
  rsa: { algorithm: sequence(oid("1.2.840.113549.1.1.11"), NULL), hash: "sha256" },
  ed25519: { algorithm: sequence(oid("1.3.101.112")), hash: null },
};

/** A new ECDSA P-256 private key, as PKCS #8 PEM. It takes a millisecond, where RSA takes hundreds. */
export function generateKey(): string {
  return generateKeyPairSync("ec", {
    namedCurve: "P-256",
    publicKeyEncoding: { type: "spki", format: "pem" },
    privateKeyEncoding: { type: "pkcs8", format: "pem" },
  }).privateKey;
}

/** The SubjectPublicKeyInfo of a private key. */
export function publicKeyInfo(key: string): Der {
  return decode(createPublicKey(key).export({ type: "spki", format: "der" }));
}

/** RFC 7093, method 1: the first 160 bits of the SHA-256 of the key's bits. */
export function keyIdentifier(publicKey: Der): Buffer {
  const keyBits = bytesOf(itemsOf(publicKey)[1] as Der).subarray(1);
  return createHash("sha256").update(keyBits).digest().subarray(0, 20);
}

/** Wraps content, its algorithm and its signature, as certificates and requests both do. */
export function signed(key: string, contentFor: (algorithm: Der) => Der): Der {
  const privateKey = createPrivateKey(key);
  const signature = SIGNATURES[privateKey.asymmetricKeyType ?? ""];
  if (!signature) {
    throw new PkiError(
      `Cannot sign with a key of type ${privateKey.asymmetricKeyType}.`,
      "Use an ECDSA, RSA or Ed25519 key.",
    );
  }
  const content = contentFor(signature.algorithm);
  return sequence(content, signature.algorithm, bits(sign(signature.hash, encode(content), privateKey)));
}
