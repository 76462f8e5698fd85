import { createRequire } from "node:module";
import type { asn1 as Asn1Module } from "node-forge";

// Only the encoder: all of node-forge takes ten times as long to load, and keys come from node:crypto.
const asn1 = createRequire(import.meta.url)("node-forge/lib/asn1.js") as typeof Asn1Module;
const { Class, Type } = asn1;

export type Der = Asn1Module.Asn1;

const primitive = (type: Asn1Module.Type, bytes: Buffer): Der =>
  asn1.create(Class.UNIVERSAL, type, false, bytes.toString("latin1"));

export const sequence = (...items: Der[]): Der => asn1.create(Class.UNIVERSAL, Type.SEQUENCE, true, items);
export const set = (...items: Der[]): Der => asn1.create(Class.UNIVERSAL, Type.SET, true, items);
export const octets = (bytes: Buffer): Der => primitive(Type.OCTETSTRING, bytes);
export const TRUE: Der = primitive(Type.BOOLEAN, Buffer.of(0xff));
export const NULL: Der = primitive(Type.NULL, Buffer.of());

/** Always UTF8String: a PrintableString may not hold `_` or `*`, and Go refuses one that does. */
export const text = (value: string): Der => primitive(Type.UTF8, Buffer.from(value));

export function oid(dotted: string): Der {
  return asn1.create(Class.UNIVERSAL, Type.OID, false, asn1.oidToDer(dotted).getBytes());
}

export function bits(bytes: Buffer, unusedBits = 0): Der {
  return primitive(Type.BITSTRING, Buffer.concat([Buffer.of(unusedBits), bytes]));
}

/** DER integers are signed and minimal: one zero byte goes before a set top bit, and never otherwise. */
export function integer(value: bigint): Der {
  const digits = value.toString(16);
  const hex = digits.length % 2 === 1 ? `0${digits}` : digits;
  return primitive(Type.INTEGER, Buffer.from(/^[89a-f]/.test(hex) ? `00${hex}` : hex, "hex"));
}

/** RFC 5280 asks for UTCTime through 2049 and GeneralizedTime from 2050. */
export function time(date: Date): Der {
  return date.getUTCFullYear() < 2050
    ? primitive(Type.UTCTIME, Buffer.from(asn1.dateToUtcTime(date)))
    : primitive(Type.GENERALIZEDTIME, Buffer.from(asn1.dateToGeneralizedTime(date)));
}

/** `[tag]` around other values, or in place of the type of some bytes. */
export function tagged(tag: number, content: Der[] | Buffer): Der {
  const nested = Array.isArray(content);
  return asn1.create(Class.CONTEXT_SPECIFIC, tag, nested, nested ? content : content.toString("latin1"));
}

export function encode(value: Der): Buffer {
  return Buffer.from(asn1.toDer(value).getBytes(), "latin1");
}

export function decode(bytes: Buffer): Der {
  // Left on, forge guesses that key bits which look like DER are DER. Its types lack this overload.
  return asn1.fromDer(bytes.toString("latin1"), { decodeBitStrings: false } as never);
}

export const itemsOf = (value: Der | undefined): Der[] => (Array.isArray(value?.value) ? value.value : []);
export const bytesOf = (value: Der): Buffer => Buffer.from(value.value as string, "latin1");
export const hasTag = (value: Der, tag: number): boolean =>
  value.tagClass === Class.CONTEXT_SPECIFIC && value.type === tag;

export function toPem(label: string, value: Der): string {
  const lines = encode(value)
    .toString("base64")
    .replace(/.{1,64}/g, "$&\n");
  return `-----BEGIN ${label}-----\n${lines}-----END ${label}-----\n`;
}
