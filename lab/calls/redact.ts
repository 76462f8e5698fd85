import { isObject, type JsonObject } from "../authoring/json.js";
import { INLINE_SECRETS, isSecretName, MAY_HOLD_SECRET, WORD_BREAK } from "./secret-patterns.js";

export const REDACTED = "[redacted]";

/** Is told each secret that is taken out, and for a Secret's value its key and whether it was in base64. */
export type OnSecret = (secret: string, origin?: { key: string; isBase64: boolean }) => void;

/** Labels are public and hooks decide by them. */
export const PUBLIC_MAPS: ReadonlySet<string> = new Set([
  "labels",
  "matchLabels",
  "nodeSelector",
  "fieldsV1",
]);
const NEVER_SECRET = new Set(["", "true", "false", REDACTED]);
// `$(NAME)` and `${NAME}` stand for a secret that is kept elsewhere.
const REFERENCE = /^\$(\(\w+\)|\{\w+\}|[A-Z_]+)$/;

/** A copy without Secret values, tokens and passwords. Parts that hold none are shared, not copied. */
export function redact<Value>(value: Value, onSecret: OnSecret = () => {}): Value {
  return redactMember("", value, onSecret) as Value;
}

/** As `redact`, for a value that sits, or is about to be put, under `key` of `parent`. */
export function redactMember(
  key: string,
  value: unknown,
  onSecret: OnSecret,
  parent: JsonObject = {},
): unknown {
  if (parent.kind === "Secret" && (key === "data" || key === "stringData")) {
    return hideAll(value, (secret, name) => onSecret(secret, { key: name, isBase64: key === "data" }));
  }
  if (typeof value === "string") {
    const name = key === "value" && typeof parent.name === "string" ? parent.name : key;
    const isSecret = isSecretName(name) && !NEVER_SECRET.has(value) && !REFERENCE.test(value);
    return isSecret ? hideAll(value, (secret) => onSecret(secret)) : redactText(value, onSecret);
  }
  if (PUBLIC_MAPS.has(key)) return value;
  if (Array.isArray(value)) {
    // In a command line, the word after `--password` is the secret.
    const flagBefore = (index: number): string =>
      /^--[\w-]+$/.test(asText(value[index - 1])) && !asText(value[index]).startsWith("--")
        ? value[index - 1]
        : "";
    const items = mapMembers(value, (item, index) => redactMember(flagBefore(Number(index)), item, onSecret));
    return key === "command" || key === "args" ? redactCommand(items, onSecret) : items;
  }
  return isObject(value)
    ? mapMembers(value, (member, name) => redactMember(name, member, onSecret, value))
    : value;
}

/** Applies `change` to each member. Gives back the same container if none changed. */
export function mapMembers<Container extends object>(
  container: Container,
  change: (member: unknown, key: string) => unknown,
): Container {
  let result = container as JsonObject;
  for (const key of Object.keys(container)) {
    const member = result[key];
    const changed = change(member, key);
    if (changed === member) continue;
    if (result === container)
      result = (Array.isArray(container) ? [...container] : { ...container }) as JsonObject;
    result[key] = changed;
  }
  return result as Container;
}

export function asText(value: unknown): string {
  return typeof value === "string" ? value : "";
}

/** The parsed JSON, or undefined for any other text. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function hideAll(value: unknown, onSecret: (secret: string, key: string) => void, key = ""): unknown {
  if (typeof value === "object")
    return value && mapMembers(value, (member, name) => hideAll(member, onSecret, name));
  if (value === undefined || value === "" || value === REDACTED) return value;
  onSecret(String(value), key);
  return REDACTED;
}

/** What `-p` means depends on the words before it. */
function redactCommand(words: unknown[], onSecret: OnSecret): unknown[] {
  if (words.some((word) => typeof word !== "string" || word.includes(WORD_BREAK))) return words;
  const line = words.join(WORD_BREAK);
  const redacted = redactText(line, onSecret);
  return redacted === line ? words : redacted.split(WORD_BREAK);
}

function redactText(text: string, onSecret: OnSecret): string {
  if (!MAY_HOLD_SECRET.test(text)) return text;
  // Tools keep whole manifests in annotations, as kubectl does in last-applied-configuration.
  const embedded = /^\s*[{[]/.test(text) ? parseJson(text) : undefined;
  if (embedded !== undefined) {
    const redacted = redact(embedded, onSecret);
    return redacted === embedded ? text : JSON.stringify(redacted);
  }
  const hide = (whole: string, lead: string, secret: string): string => {
    // Neither is a substitution, a template or the start of a YAML block.
    if (NEVER_SECRET.has(secret) || REFERENCE.test(secret) || /^(\$[({]|[{|>])/.test(secret)) return whole;
    onSecret(secret);
    return lead + REDACTED;
  };
  return INLINE_SECRETS.reduce((result, pattern) => result.replace(pattern, hide), text);
}
