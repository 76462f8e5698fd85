import { countLines, type Document } from "./document.js";
import { MAX_DEPTH } from "./limits.js";
import { resolveScalar } from "./scalars.js";

// Nearly all manifests use a small part of YAML, which one regular expression a line reads several times
// faster than js-yaml, above all before V8 has warmed up. On anything else, errors included, js-yaml decides.

const UNUSUAL = Symbol("unusual YAML");
const UNUSUAL_CHARACTER = /[^\n -~\u00a0-\u2027\u202a-\ufefe]/;
const DEEPEST = MAX_DEPTH / 4;

const QUOTED = String.raw`"(?:[^"\\\n]|\\["\\nt])*"|'(?:[^'\n]|'')*'`;
// Keys that would not stay text, or not be plain properties, do not match. Nor do numbers, which slow V8 down.
const KEY = String.raw`(?!(?:y|n|yes|no|on|off|true|false|null|__proto__):)[a-z_/][\w./-]*|"[a-z][\w ./:-]*"`;
const PLAIN = String.raw`(?:[^\s!-#%&'*,:>?@[\]\x60{|}-]|-(?=[^ \n]))(?:[^ :\n]|:(?=[^ \n])| +(?=[^ #\n]))*`;
const OTHER_VALUE = `${QUOTED}|[[{].*|[|>]-?`;
const LINE = new RegExp(
  String.raw`( *)(?! )(- +(?! ))?(?:(${KEY}):(?: +(?! )|(?=\n)))?(?:(${PLAIN})|(${OTHER_VALUE}))? *(?:(?<![^ \n])#.*)?\n`,
  "iy",
);
const FLOW_WORD = String.raw`(?:[\w./]|-(?=[\w-]))(?:[\w./=*-]|:(?=[\w/]))*`;
const FLOW_TOKEN = new RegExp(
  String.raw` *(?:([[\]{},])|(${KEY}): |(${QUOTED})|(${FLOW_WORD})|(?<= )#.*|$)`,
  "giy",
);

type Mapping = Record<string, unknown>;

/** A mapping or a sequence that is still open. It has one of `mapping` and `items`. */
interface Block {
  indent: number;
  mapping: Mapping | undefined;
  items: unknown[] | undefined;
}

/** Reads the text between two `---` lines, or returns undefined when it is not plain enough. */
export function parseSimpleYaml(text: string, firstLine: number): Document[] | undefined {
  if (UNUSUAL_CHARACTER.test(text)) return undefined;
  try {
    return readBlocks(text.endsWith("\n") ? text : `${text}\n`, firstLine);
  } catch (error) {
    // A regular expression runs out of stack on a scalar of many megabytes, and `JSON.parse` refuses odd flows.
    if (error === UNUSUAL || error instanceof RangeError || error instanceof SyntaxError) return undefined;
    throw error;
  }
}

function readBlocks(text: string, firstLine: number): Document[] {
  const root: Mapping = {};
  const outer: Block[] = [];
  let block: Block = { indent: 0, mapping: root, items: undefined };
  let document: Document | undefined;
  /** The last key, while its value may still follow on the lines below. */
  let openKey: string | undefined;

  LINE.lastIndex = 0;
  for (let line = firstLine; LINE.lastIndex < text.length; line++) {
    const found = LINE.exec(text);
    if (found === null || outer.length > DEEPEST) throw UNUSUAL;
    // Indexes, because destructuring an array goes through its iterator.
    const { 1: margin = "", 2: dash, 3: key, 4: plain, 5: other } = found;
    if (dash === undefined && key === undefined) {
      if (plain === undefined && other === undefined) continue;
      throw UNUSUAL;
    }
    document ??= { value: root, line };
    const indent = margin.length;
    const isItem = dash !== undefined;

    if (openKey !== undefined && (indent > block.indent || (isItem && indent === block.indent))) {
      const parent = block.mapping as Mapping;
      outer.push(block);
      block = { indent, mapping: isItem ? undefined : {}, items: isItem ? [] : undefined };
      parent[openKey] = block.items ?? block.mapping;
      if (parent === root && openKey === "items") document.itemLines = [];
    }
    while (block.indent !== indent || (block.items !== undefined) !== isItem) {
      if (block.indent < indent || outer.length === 0) throw UNUSUAL;
      block = outer.pop() as Block;
    }
    if (isItem && block.items === root.items) document.itemLines?.push(line);
    if (isItem && key !== undefined) {
      const mapping: Mapping = {};
      block.items?.push(mapping);
      outer.push(block);
      block = { indent: indent + dash.length, mapping, items: undefined };
    }

    let value: unknown = null;
    if (plain !== undefined) value = plainValue(plain);
    else if (other?.[0] === "|" || other?.[0] === ">") {
      const start = LINE.lastIndex;
      ({ value, end: LINE.lastIndex } = blockScalar(text, start, other, block.indent));
      line += countLines(text, start, LINE.lastIndex);
    } else if (other !== undefined)
      value = other[0] === "[" || other[0] === "{" ? flow(other) : unquote(other);
    else if (key === undefined) throw UNUSUAL;

    const name = key?.[0] === '"' ? unquote(key) : key;
    if (name === undefined) block.items?.push(value);
    else (block.mapping as Mapping)[name] = value;
    openKey = plain === undefined && other === undefined ? name : undefined;
  }
  return document ? [document] : [];
}

function plainValue(text: string): unknown {
  const value = resolveScalar(text);
  if (typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value))) throw UNUSUAL;
  return value;
}

function unquote(token: string): string {
  if (token[0] === "'") return token.slice(1, -1).replaceAll("''", "'");
  return token.includes("\\") ? JSON.parse(token) : token.slice(1, -1);
}

/** A `[…]` or `{…}` on one line is JSON once its words are quoted. */
function flow(text: string): unknown {
  let json = "";
  let read = 0;
  let depth = 0;
  for (const { 0: token, 1: mark, 2: key, 3: quoted, 4: word } of text.matchAll(FLOW_TOKEN)) {
    read += token.length;
    if (mark) json += mark;
    else if (key) json += key[0] === '"' ? `${key}:` : `"${key}":`;
    else if (quoted || word) json += `${JSON.stringify(quoted ? unquote(quoted) : plainValue(word ?? ""))} `;
    if (mark && mark !== ",") depth += mark === "[" || mark === "{" ? 1 : -1;
    if (depth > DEEPEST) throw UNUSUAL;
  }
  if (read < text.length) throw UNUSUAL;
  return JSON.parse(json);
}

const MARGIN = / *(?=[^ \n])/y;
const SPACES_ONLY = / +\n/y;

/** The lines from `start` on that are under a `|` or `>`. */
function blockScalar(
  text: string,
  start: number,
  header: string,
  indent: number,
): { value: string; end: number } {
  MARGIN.lastIndex = start;
  const margin = MARGIN.exec(text)?.[0] ?? "";
  if (margin.length <= indent) throw UNUSUAL;
  const lines: string[] = [];
  let end = start;
  while (text[end] === "\n" || text.startsWith(margin, end)) {
    const lineEnd = text.indexOf("\n", end);
    lines.push(text.slice(Math.min(end + margin.length, lineEnd), lineEnd));
    end = lineEnd + 1;
  }
  while (lines.at(-1) === "") lines.pop();
  const isFolded = header.startsWith(">");
  if (isFolded && lines.some((line) => line === "" || line.startsWith(" "))) throw UNUSUAL;
  // A line of a few spaces may be a blank one inside the scalar.
  SPACES_ONLY.lastIndex = end;
  if (SPACES_ONLY.test(text)) throw UNUSUAL;
  return { value: lines.join(isFolded ? " " : "\n") + (header.endsWith("-") ? "" : "\n"), end };
}
