import { BYTE_RUNS, type Unescaped, WRAPPED_PIECE, withoutEscapes } from "./encodings.js";
import { REDACTED } from "./redact.js";

/** Shorter text would match all over the place. Fields are redacted whatever their length. */
const SHORTEST_SECRET = 4;
// Below this length a secret may be part of an ordinary word, so it matches only on its own.
const SHORTEST_INSIDE_WORDS = 8;
// A quotation that was cut short still gives much away.
const SHORTEST_BEGINNING = 16;
// What precedes a colon is often public, like the user in `ldap:user:password`.
const SHORTEST_BEGINNING_WITH_COLON = 64;
// Room for every spelling of the largest Secret, which is 1 MiB.
const MOST_CHARACTERS = 8 * 2 ** 20;
const MOST_SECRETS = 50_000;
// Bounds the work at each position of a text when many secrets begin alike.
const LONG_KEY = 12;
// A piece that begins with this much of a secret is taken for the rest of it.
const TELLING_PIECE = 8;

export type Sought = (secret: string) => boolean;

/** The most recently seen secrets, indexed so that scrubbing takes one pass however many there are. */
export class SecretMemory {
  /** In order of last sight. */
  readonly #secrets = new Set<string>();
  readonly #byBeginning = new Map<string, Set<string>>();
  /** How many secrets begin with characters of each hash. It rules out most positions without slicing. */
  readonly #filter = new Uint16Array(2 ** 16);
  #characters = 0;

  add(text: string): void {
    if (text.length < SHORTEST_SECRET) return;
    // A slice would keep the whole review that it came from alive.
    const secret = structuredClone(text);
    this.#forget(secret);
    this.#secrets.add(secret);
    this.#count(secret, 1);
    const key = keyOf(secret);
    this.#byBeginning.set(key, (this.#byBeginning.get(key) ?? new Set<string>()).add(secret));
    if (this.#secrets.size <= MOST_SECRETS && this.#characters <= MOST_CHARACTERS) return;
    for (const oldest of this.#secrets) {
      if (this.#secrets.size <= MOST_SECRETS * 0.9 && this.#characters <= MOST_CHARACTERS * 0.9) break;
      this.#forget(oldest);
    }
  }

  /** Replaces each remembered secret, or only those that are sought. */
  scrub(text: string, isSought?: Sought): string {
    if (this.#secrets.size === 0) return text;
    const scrubbed = this.#scrubText(text, isSought);
    // Only text that may quote a secret is worth decoding.
    return isSought ? scrubbed : this.#scrubPiece(this.#scrubBytes(scrubbed));
  }

  #scrubText(text: string, isSought?: Sought): string {
    if (!text.includes("\\")) return this.#replace(text, isSought);
    return this.#replace(this.#replace(text, isSought, withoutEscapes(text)), isSought);
  }

  #scrubBytes(text: string): string {
    const hide = (run: string, bytes: Buffer): string => {
      const decoded = bytes.toString("latin1");
      return this.#scrubText(decoded) === decoded ? run : REDACTED;
    };
    return BYTE_RUNS.reduce(
      (result, [runs, read]) => result.replace(runs, (run) => hide(run, read(run))),
      text,
    );
  }

  #scrubPiece(text: string): string {
    return text.replace(WRAPPED_PIECE, (whole, lead: string, piece: string) => {
      const start = withoutEscapes(piece).text.trim().slice(0, TELLING_PIECE);
      if (start.length < SHORTEST_SECRET) return whole;
      for (const secret of this.#secrets) if (secret.includes(start)) return lead + REDACTED;
      return whole;
    });
  }

  /** Looks in `view`, and replaces in the original. */
  #replace(original: string, isSought?: Sought, view?: Unescaped): string {
    const text = view?.text ?? original;
    let result = "";
    let copied = 0;
    for (let at = 0; at + SHORTEST_SECRET <= text.length; at++) {
      if (this.#filter[hashAt(text, at)] === 0) continue;
      const length = this.#matchAt(text, at);
      if (length === 0 || isSought?.(text.slice(at, at + length)) === false) continue;
      result += original.slice(copied, view?.originOf(at) ?? at) + REDACTED;
      copied = view?.originOf(at + length) ?? at + length;
      at += length - 1;
    }
    return copied === 0 ? original : result + original.slice(copied);
  }

  #matchAt(text: string, at: number): number {
    if (text.startsWith(REDACTED, at - 1)) return 0;
    let longest = 0;
    for (const keyLength of [LONG_KEY, SHORTEST_SECRET]) {
      for (const secret of this.#byBeginning.get(text.slice(at, at + keyLength)) ?? []) {
        longest = Math.max(longest, matchLength(secret, text, at));
      }
    }
    return longest;
  }

  #forget(secret: string): void {
    if (!this.#secrets.delete(secret)) return;
    this.#count(secret, -1);
    const alike = this.#byBeginning.get(keyOf(secret));
    alike?.delete(secret);
    if (alike?.size === 0) this.#byBeginning.delete(keyOf(secret));
  }

  #count(secret: string, change: 1 | -1): void {
    const hash = hashAt(secret, 0);
    this.#filter[hash] = (this.#filter[hash] ?? 0) + change;
    this.#characters += change * secret.length;
  }
}

function matchLength(secret: string, text: string, at: number): number {
  let length = 0;
  while (length < secret.length && secret.charCodeAt(length) === text.charCodeAt(at + length)) length++;
  if (length < secret.length) {
    // Text that goes on differently only begins alike, as two images from one registry do.
    if (length < SHORTEST_BEGINNING || /^[-_./:]?[a-z\d]/i.test(text.slice(at + length, at + length + 2)))
      return 0;
    return length >= SHORTEST_BEGINNING_WITH_COLON || !secret.slice(0, length + 1).includes(":") ? length : 0;
  }
  // Sample passwords are often the product's name, which is also part of `minio-data` and `org.apache.cassandra`.
  const around = `${text.slice(Math.max(0, at - 2), at)}*${text.slice(at + length, at + length + 2)}`;
  if (/^[a-z]{1,11}$/.test(secret) && /[a-z\d][-_.]\*|\*[-_.][a-z\d]/i.test(around)) return 0;
  const isInsideWord = /[a-z\d]/i.test(text.charAt(at - 1) + text.charAt(at + length));
  return length < SHORTEST_INSIDE_WORDS && isInsideWord ? 0 : length;
}

function keyOf(secret: string): string {
  return secret.slice(0, secret.length < LONG_KEY ? SHORTEST_SECRET : LONG_KEY);
}

function hashAt(text: string, at: number): number {
  let hash = 0;
  for (let offset = 0; offset < SHORTEST_SECRET; offset++)
    hash = (hash * 131 + text.charCodeAt(at + offset)) & 0xffff;
  return hash;
}
