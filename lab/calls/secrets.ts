import { withoutEscapes } from "./encodings.js";
import { mapMembers, type OnSecret, PUBLIC_MAPS, redact } from "./redact.js";
import { SecretMemory, type Sought } from "./secret-memory.js";
import { isOrdinary, isPlainSetting, isWordLike } from "./secret-patterns.js";

// One for the process: whatever prints text must know the secrets that any review brought in.
const memory = new SecretMemory();

// A secret may read like a word or a name. Hiding it everywhere would spoil the record, so the less
// likely a text is to quote one, the more distinctive a secret must be to be looked for there.
const inUnrelatedObjects: Sought = (secret) =>
  !isPlainSetting(secret) &&
  (inNames(secret) || (secret.length >= 6 && !isWordLike(secret) && /[a-z]/i.test(secret)));
const inNames: Sought = (secret) => secret.length >= 12;
const IDENTIFYING_FIELDS = new Set(
  "decision during event group image name namespace op operation patchType resource status stream verdict version".split(
    " ",
  ),
);

/** Notes the secrets in a review or an object. Call it before any code that might print them runs. */
export function rememberSecrets(value: unknown): void {
  redact(value, remember);
}

/** Free text without the secrets that this process has seen lately. */
export function scrub(text: string): string {
  return memory.scrub(text);
}

/** A review or an object that is safe to show or store. It is the same value if it holds no secret. */
export function redactObject<Value>(object: Value): Value {
  const redacted = redact(object, remember);
  return scrubValue(redacted, redacted === object ? inUnrelatedObjects : undefined);
}

/** As `scrub`, for all text within a JSON value. */
export function scrubValue<Value>(value: Value, isSought?: Sought): Value {
  if (typeof value === "string") return memory.scrub(value, isSought) as Value;
  if (typeof value !== "object" || value === null) return value;
  return mapMembers(value, (member, key) => {
    if (typeof member !== "string") return scrubValue(member, PUBLIC_MAPS.has(key) ? inNames : isSought);
    if (key === "apiVersion" || key === "kind") return member;
    return memory.scrub(member, IDENTIFYING_FIELDS.has(key) ? inNames : isSought);
  });
}

/** Notes one secret in each spelling that a program is likely to print. */
export function remember(secret: string, origin?: Parameters<OnSecret>[1]): void {
  const bytes = Buffer.from(secret, origin?.isBase64 ? "base64" : "utf8");
  const plain = origin?.isBase64 ? bytes.toString() : secret;
  if (isOrdinary(plain, origin?.key)) return;
  const spellings = new Set([secret, plain, bytes.toString("base64"), bytes.toString("latin1")]);
  // Output arrives a line at a time.
  const lines = plain.split("\n").map((line) => line.trim());
  for (const line of lines) {
    spellings.add(line).add(withoutEscapes(line).text);
  }
  if (lines.length === 1) {
    // A handler takes `scheme:user:password` apart, and the password may hold colons itself.
    const parts = plain.split(":");
    for (let first = 1; first < Math.min(parts.length, 4); first++)
      spellings.add(parts.slice(first).join(":"));
    spellings.add(new URLSearchParams({ "": plain }).toString().slice(1));
    spellings.add(encodeURIComponent(Buffer.from(plain).toString()));
  }
  // A Secret may hold a whole configuration file, from which a handler picks the password.
  redact(plain, (inner) => spellings.add(inner));
  for (const spelling of spellings) if (!isOrdinary(spelling)) memory.add(spelling);
}
