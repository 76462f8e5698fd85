import { isObject, type JsonObject } from "../authoring/json.js";

export const REDACTED = "[redacted]";

/** Is told each secret that is taken out, and whether it was in base64. */
export type OnSecret = (secret: string, encoding?: "base64") => void;

// The end of a field's, variable's or flag's name. `secretName` and `tokenPath` only point at secrets.
const SECRET_WORD =
  "password|passwd|passphrase|token|secret|credentials?|(?:api|access|secret|private)[-_]?key";
const SECRET_NAME = new RegExp(`(?:${SECRET_WORD}|(?:^|[-_.])(?:pass|pwd|authorization))$`, "i");
// Secrets inside longer text. Each pattern captures what leads up to one, and then the secret.
const INLINE_SECRETS = [
  // `DB_PASSWORD=x`, `--token=x`
  new RegExp(`((?:${SECRET_WORD})=["']?)([^\\s"'&]+)`, "gi"),
  // `password: x`, as a line of a configuration file
  new RegExp(`((?:${SECRET_WORD})(?<=^[ \\t"-]{0,40}[\\w.-]{0,80})"?(?::| =) +["']?)([^\\r\\n"']+)`, "gim"),
  // `scheme://user:x@host`
  /(:\/\/[^\s/:@]*:)([^\s/@]+)(?=@)/g,
];
const MAY_HOLD_SECRET = /pass|pwd|token|secret|credential|key|:\/\//i;
// Labels are public and hooks decide by them.
const PUBLIC_MAPS = new Set(["labels", "matchLabels", "nodeSelector", "fieldsV1"]);
const NEVER_SECRET = new Set(["", "true", "false", REDACTED]);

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
    return hideAll(value, (secret) => onSecret(secret, key === "data" ? "base64" : undefined));
  }
  if (typeof value === "string") {
    const name = key === "value" && typeof parent.name === "string" ? parent.name : key;
    const isSecret = SECRET_NAME.test(name) && !NEVER_SECRET.has(value);
    return isSecret ? hideAll(value, onSecret) : redactText(value, onSecret);
  }
  if (PUBLIC_MAPS.has(key)) return value;
  if (Array.isArray(value)) {
    // In a command line, the word after `--password` is the secret.
    const flagBefore = (index: number): string =>
      /^--[\w-]+$/.test(asText(value[index - 1])) && !asText(value[index]).startsWith("--")
        ? value[index - 1]
        : "";
    return mapMembers(value, (item, index) => redactMember(flagBefore(Number(index)), item, onSecret));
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

function hideAll(value: unknown, onSecret: OnSecret): unknown {
  if (typeof value === "object") return value && mapMembers(value, (member) => hideAll(member, onSecret));
  if (value === undefined || value === "" || value === REDACTED) return value;
  onSecret(String(value));
  return REDACTED;
}

function redactText(text: string, onSecret: OnSecret): string {
  if (!MAY_HOLD_SECRET.test(text)) return text;
  // Tools keep whole manifests in annotations, as kubectl does in last-applied-configuration.
  const embedded = text.startsWith("{") ? parseJson(text) : undefined;
  if (embedded !== undefined) {
    const redacted = redact(embedded, onSecret);
    return redacted === embedded ? text : JSON.stringify(redacted);
  }
  const hide = (whole: string, lead: string, secret: string): string => {
    // `$(NAME)` and the like refer to a secret that is kept elsewhere.
    if (NEVER_SECRET.has(secret) || /^(\$[({]|[{|>])/.test(secret)) return whole;
    onSecret(secret);
    return lead + REDACTED;
  };
  return INLINE_SECRETS.reduce((result, pattern) => result.replace(pattern, hide), text);
}
