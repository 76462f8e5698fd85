import { stripVTControlCharacters } from "node:util";
import { FAULTS, type FaultName, matchesSignature } from "../../faults/table.js";
import { CALL_CAUSES } from "./call-causes.js";
import type { Cause, CauseEntry } from "./cause.js";
import { CLIENT_CAUSES, CONFIGURATION_CAUSES, DENIAL_CAUSES } from "./other-causes.js";
import { REPLY_CAUSES } from "./reply-causes.js";
import { VAGUE_CAUSES } from "./vague-causes.js";

const ENTRIES = {
  ...CALL_CAUSES,
  ...REPLY_CAUSES,
  ...CONFIGURATION_CAUSES,
  ...DENIAL_CAUSES,
  ...VAGUE_CAUSES,
  ...CLIENT_CAUSES,
};

export type CauseName = FaultName | keyof typeof ENTRIES;

/** What hooklab's own servers put in a denial that stands in for a handler's answer. */
const CRASHES = [
  "the handler threw",
  "the handler returned",
  "the handler's process",
  "the code could not be started",
];
const HANGS = ["the handler did not answer", "the handler kept its process busy"];
const STAND_IN = [...CRASHES, ...HANGS].map(squeeze).join("|");

/** Other words that the apiserver has for a fault. */
const OTHER_SIGNATURES: Partial<Record<FaultName, string[]>> = {
  "handler-crash": CRASHES,
  hang: ["Client.Timeout exceeded while awaiting headers", ...HANGS],
  "stalled-handshake": ["TLS handshake timeout", "Client.Timeout exceeded while awaiting headers"],
  "missing-response": ["failed: no response provided"],
  "no-such-host": ["dial tcp: lookup "],
  "wrong-san": ["doesn't contain any IP SANs", "certificate is not valid for any names"],
  "plain-http": ["first record does not look like a TLS handshake"],
};

const SLASH_IN_KEY = /\/(?:labels|annotations|matchlabels|nodeselector|limits|requests)\/[^/"]+\/[^"]/i;

/** What rules a cause out although its signature fits. Each is held against the squeezed text. */
const COUNTER_SIGNS: Partial<Record<CauseName, RegExp>> = {
  "wrong-uid": /,got""/,
  "missing-kind": /,got[\w./]*,kind=\w{0,20}review/,
  "html-body": /unexpectedendofjsoninput|aftertop-levelvalue|cannotunmarshalarray/,
  "conversion-invalid-object": /returnedinvalidmetadata/,
  "stalled-handshake": /readingresponsebody/,
  unreachable: /readingresponsebody|dialtcp:lookup/,
  "retried-until-timeout": /readingresponsebody/,
  "closed-early": /readingresponsebody/,
  "patch-unescaped-slash": /missingpath:"[^".]*(?:\.[^"/]*)?"/,
  "patch-does-not-apply": /addoperationdoesnotapply:docismissingpath/,
  "wrong-field-type": /response\.patchoftype/,
  // Only an admission webhook can stand in the way of its own repair.
  lockout: /conversionwebhook|internalservererror:"/,
  "wrong-patch-content-type": /webhook/,
  "unknown-ca": /insecurealgorithm/,
  "missing-intermediate": /possiblybecauseof/,
  denied: new RegExp(`withoutexplanation|${STAND_IN}`),
};

/** A row of kubectl's events, a line of a Kubernetes log, or the message of an event in JSON or YAML. */
const RECORD_START = /^(?=[ \t]{0,16}(?:(?:\S{1,64} +){0,2}(?:Warning|Normal) |[IWEF]\d{4} |"?message"?: ))/m;

// These three are held against squeezed text.
const DENIAL = new RegExp(`(deniedtherequest:(?:${STAND_IN})?).*`);
const ERROR_START = /(?=failedcallingwebhook"|admissionwebhook"|conversionwebhookfor)/;
const OF_ADMISSION = /webhook|internal(?:server)?error|resultedinerror|isinvalid:|authenticate/;

/** The first of these that fits stands alone, because its text quotes or resembles others. */
const OVERRIDING: CauseName[] = ["apiserver-unreachable", "program-down", "http-500", "tunnel-failed"];

type Known = Cause & CauseEntry & { name: CauseName };

const KNOWN: readonly Known[] = [
  ...FAULTS.map(({ name, summary, cause, tell, fix, signature }) => ({
    ...{ name, summary, background: cause, tell, fix },
    signatures: [...(signature ? [signature] : []), ...(OTHER_SIGNATURES[name] ?? [])],
  })),
  ...Object.entries<CauseEntry>(ENTRIES).map(([name, entry]) => ({ name: name as CauseName, ...entry })),
].map((known) => ({ ...known, signatures: known.signatures.map(squeeze) }));

/** The possible causes of an error, likeliest first. The text may be wrapped, escaped or part of a log. */
export function explain(text: string): Cause[] {
  return identify(text).map(({ signatures, isOrdinary, ...cause }) => cause);
}

/** One line to print under a failed call. Nothing for an ordinary denial, or for text that is not known. */
export function hintFor(message: string): string | undefined {
  const [first, ...others] = identify(message).filter(({ isOrdinary }) => !isOrdinary);
  if (!first) return undefined;
  if (others.length === 0) return `${first.summary} (${first.name}). ${first.fix}`;
  const names = others.map(({ name }) => name).join(", ");
  return `${first.summary} (${first.name}), or else ${names}. \`hooklab doctor\` tells which.`;
}

export function causeNamed(name: CauseName): Cause {
  return KNOWN.find((known) => known.name === name) as Cause;
}

/** Whether the cause says no more than that something failed. */
export function isVague(name: string): boolean {
  return name in VAGUE_CAUSES;
}

/** How a handler failed, where a reply's message says that it did. */
export function handlerFailureIn(message: string): "hang" | "handler-crash" | undefined {
  const holds = (phrases: string[]): boolean => phrases.some((phrase) => message.includes(phrase));
  if (holds(HANGS)) return "hang";
  return holds([...CRASHES, "failed open: "]) ? "handler-crash" : undefined;
}

/** Whether a JSON Pointer looks like a prefixed key, such as `example.com/team`, pasted in as it is. */
export function hasUnescapedSlash(path: string): boolean {
  return SLASH_IN_KEY.test(path);
}

function identify(text: string): Known[] {
  const errors = text.split(RECORD_START).flatMap((record) => squeeze(record).split(ERROR_START));
  // Beside a webhook's error, a failed readiness probe's "connection refused" is no lead.
  const relevant = errors.some((error) => ERROR_START.test(error))
    ? errors.filter((error) => OF_ADMISSION.test(error))
    : errors;
  return [...new Set([...new Set(relevant)].flatMap(identifyOne))];
}

function identifyOne(error: string): Known[] {
  // A denial's message and the body of an HTTP 500 are the webhook's words, and may quote any other error.
  const text = error.replace(DENIAL, "$1");
  const fitting = KNOWN.filter(
    ({ name, signatures }) =>
      signatures.some((signature) => matchesSignature({ signature }, text)) &&
      !COUNTER_SIGNS[name]?.test(text),
  );
  const overriding = OVERRIDING.flatMap((name) => fitting.filter((known) => known.name === name));
  if (overriding.length > 0) return overriding.slice(0, 1);
  const precise = fitting.filter(({ name }) => !isVague(name));
  if (precise.length === 0) return fitting.slice(0, 1);
  const isLikeliest = ({ name }: Known): number =>
    Number(name === "patch-unescaped-slash" && hasUnescapedSlash(text));
  return precise.sort((a, b) => isLikeliest(b) - isLikeliest(a));
}

/**
 * Takes out all that wrapping, quoting and escaping put in: white space, since a terminal breaks lines
 * inside words, and backslashes, however many times the text was escaped.
 */
function squeeze(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\\u([\da-f]{4})/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)))
    .replace(/\\[nrt]|^[ \t]*[>|│#]/gm, "")
    .replace(/[\s\\│]/g, "")
    .replace(/&quot;|&#34;|[“”]/g, '"')
    .replace(/''|’/g, "'")
    .toLowerCase();
}
