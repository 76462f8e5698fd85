// How secrets outside Secrets are recognised: by the name that they go under, or by the text around them.

const SECRET_WORD =
  "password|passwd|passphrase|token|secret|credentials?|" +
  "(?:api|access|secret|private|encryption|signing|master|license)[-_]?key";
// At the end of a name, because `secretName` and `tokenPath` only point at secrets.
const SECRET_NAME = new RegExp(`(?:${SECRET_WORD}|(?:^|[-_.])(?:pass|pwd|authorization))$`, "i");
// A variable may go on, as DB_PASSWORD_PROD and SECRET_KEY_BASE do.
const SECRET_VARIABLE = /(?:PASSWORD|TOKEN|SECRET|API_KEY)_[A-Z\d_]{1,40}$/;
const SETTING_VARIABLE =
  /_(?:NAME|NAMESPACE|FILE|PATH|DIR|UR[IL]|ENDPOINT|HOST|PORT|ADDR|REF|ID|ARN|TYPE|MODE|HEADER|ISSUER|AUDIENCE|TTL|EXPIR[A-Z]+|SECONDS|LENGTH|LIMIT|ENABLED)(?:_|$)/;
// These hold a Secret's name or digest.
const POINTER = /^checksum\/|(?:existing|pull|tls)[-_]?secret$|\/auth-secret$/i;

export function isSecretName(name: string): boolean {
  if (SECRET_NAME.test(name)) return !POINTER.test(name);
  const ending = SECRET_VARIABLE.exec(name)?.[0];
  return ending !== undefined && !SETTING_VARIABLE.test(ending);
}

/** Stands between the words of a `command` or `args` array while they are searched as one line. */
export const WORD_BREAK = "\v";

// A quoted value, one word of an array, or a bare word.
const VALUE = String.raw`(?<=")[^"\n\v]+(?=")|(?<=')[^'\n\v]+(?=')|(?<=\v)[^\v]+|[^\s"'&]*[^\s"'&;]`;
// What may stand between a program and one of its own flags.
const FLAGS = String.raw`(?:[^;|\n]{0,200}?\s)??`;
const after = (lead: string, flags: string, value = VALUE): RegExp =>
  new RegExp(`(${lead}["']?)(${value})`, flags);

/** Each captures what leads up to a secret, and then the secret. Every search for a lead is bounded. */
export const INLINE_SECRETS: readonly RegExp[] = [
  /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----\s*)([\w+/=][\w+/=\s]{30,})/g,
  // `DB_PASSWORD=x`, `--token=x`
  after(`(?:${SECRET_WORD}|_pwd|_pass)(?<!(?:existing|pull|tls)[-_]?secret)=`, "gi"),
  // `--password x`
  after(String.raw`(?:${SECRET_WORD})(?<=(?:^|\s)--[\w-]{0,60}) (?!-)`, "gi"),
  // `password: x`, as a line of a configuration file
  after(String.raw`(?:${SECRET_WORD})(?<=^[ \t"-]{0,40}[\w.-]{0,80})"?(?::| =) +`, "gim", `[^\\r\\n\\v"']+`),
  // `"password":"x"`, amid other text
  after(`(?:${SECRET_WORD})": ?(?=")`, "gi"),
  // Headers, as curl takes them
  after("authorization: ?(?:bearer|basic|token) |x-[a-z-]{0,20}(?:token|key): ?", "gi"),
  // `scheme://user:x@host`
  /(:\/\/[^\s/:@]*:)([^\s/@]+)(?=@)/g,
  // Clients whose flag for a password does not say so
  after(String.raw`\bcurl\s${FLAGS}(?:-u|--user)\s?["']?[^\s:]{1,80}:`, "g"),
  after(String.raw`\b(?:mysql|mariadb)[a-z-]{0,10}\s${FLAGS}-p(?!\s)`, "g"),
  after(String.raw`\b(?:sshpass|login|mongo[a-z]{0,10})\s${FLAGS}-p\s`, "g"),
  after(String.raw`\bredis-cli\s${FLAGS}-a\s`, "g"),
  // JSON Web Tokens, which ServiceAccount tokens are, and those of GitHub, GitLab and Slack
  /(?<![\w-])()(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]+|(?:gh[opsur]_|github_pat_|glpat-|xox[abp]-)[\w-]{20,})/g,
];

/** Spares most text the patterns above. */
export const MAY_HOLD_SECRET =
  /pass|pwd|token|secret|credential|key|authorization:|:\/\/|\s-[-apu]|eyJ|gh[opsur]_|_pat_|glpat-|xox/i;

// Hiding these in other text would spoil it, and would tell any reader which word is hidden.
const COMMON_WORDS = new Set(
  `true false null none enabled disabled enable disable require required always never auto default system
  admin administrator root user guest test testing demo example local localhost development staging prod production
  debug info warn warning error http https basic bearer password secret token value data main master latest cluster
  kubernetes kube-system postgres postgresql mysql mariadb mongo mongodb redis rabbitmq elastic grafana nginx`.split(
    /\s+/,
  ),
);
// Keys of a Secret that say where and as whom a password is used.
const DESCRIBING_KEY =
  /(?:^|[-_.])(?:namespace|user|user-?name|name|host|hostname|port|db|dbname|database|env|environment|region|level|mode|type)$/i;

/** Whether a value that was taken from under `key` is no secret when it turns up in other text. */
export function isOrdinary(value: string, key = ""): boolean {
  if (value.length > 63) return false;
  const word = value.trim();
  return (
    COMMON_WORDS.has(word.toLowerCase()) ||
    (DESCRIBING_KEY.test(key) && (isWordLike(word) || /^\d{1,5}$/.test(word)))
  );
}

/** As names are written: `shop`, `Shop`, `cert-manager`, `db.shop.svc`, `us-east-1`. */
export function isWordLike(text: string): boolean {
  return /^(?:[A-Z]?[a-z]+(?:[-_.][a-z]+)*(?:-\d)?|[A-Z]+)$/.test(text);
}

/** A line such as `"editable": false,`, which a Secret's configuration file shares with many others. */
export function isPlainSetting(line: string): boolean {
  const setting = /^(?:- )?"?([\w.-]+)"?(?::| =)(?: "?([\w.-]*)"?[,{[]?)?$/.exec(line);
  const [, key = "", value = ""] = setting ?? [];
  return setting !== null && !isSecretName(key) && (/^(?:v?\d{1,5})?$/.test(value) || isWordLike(value));
}
