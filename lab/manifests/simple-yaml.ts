import { countLines, type Document } from "./document.js";
import { MAX_DEPTH } from "./limits.js";
import { resolveScalar } from "./scalars.js";

// Nearly all manifests use a small part of YAML, which reads several times faster by regular expression
// than through js-yaml. On anything else, errors included, this gives up and js-yaml decides.

const UNUSUAL = Symbol("unusual YAML");
const UNUSUAL_CHARACTER = /[^\n -~\u00a0-\u2027\u202a-\ufefe]/;

const QUOTED = String.raw`"(?:[^"\\\n]|\\["\\nt])*"|'(?:[^'\n]|'')*'`;
const KEY = new RegExp(String.raw`(?:[\w./][\w./-]*|${QUOTED})(?=:[ \n])`, "y");
const QUOTED_VALUE = new RegExp(QUOTED, "y");
const PLAIN_VALUE = /(?:[^\s!-#%&'*,:>?@[\]`{|}-]|-(?=[^ \n]))(?:[^ :\n]|:(?=[^ \n])| +(?=[^ #\n]))*/y;
const FLOW_WORD = /(?:[\w./]|-(?=[\w-]))(?:[\w./=*-]|:(?=[\w/]))*/y;
const BLOCK_HEADER = /[|>]-?\n/y;
const BLANKS = /(?: *(?:#.*)?\n)* */y;

const SPACE = 32;
const NEWLINE = 10;
const END = -1;

/** Reads the text between two `---` lines, or returns undefined when it is not plain enough. */
export function parseSimpleYaml(text: string, firstLine: number): Document[] | undefined {
  if (UNUSUAL_CHARACTER.test(text)) return undefined;
  try {
    return new SimpleReader(text.endsWith("\n") ? text : `${text}\n`, firstLine).read();
  } catch (error) {
    // A regular expression runs out of stack on a scalar of many megabytes.
    if (error === UNUSUAL || error instanceof RangeError) return undefined;
    throw error;
  }
}

class SimpleReader {
  #at = 0;
  /** The column of `#at` after moving to a new line or past a dash, or END. */
  #column = 0;
  #counted = 0;
  #itemLines: number[] | undefined;

  constructor(
    readonly text: string,
    private line: number,
  ) {}

  read(): Document[] {
    this.#toContent();
    if (this.#column === END) return [];
    const line = this.#currentLine();
    const value = this.#block(0);
    if (this.#column !== END) throw UNUSUAL;
    return [this.#itemLines ? { value, line, itemLines: this.#itemLines } : { value, line }];
  }

  #block(depth: number, lines?: number[]): unknown {
    if (depth > MAX_DEPTH / 2) throw UNUSUAL;
    return this.#isAtDash() ? this.#sequence(depth, lines) : this.#mapping(depth);
  }

  #mapping(depth: number): Record<string, unknown> {
    const indent = this.#column;
    const mapping: Record<string, unknown> = {};
    while (this.#column === indent) {
      const key = this.#key(this.#take(KEY));
      this.#at++;
      const lines = depth === 0 && key === "items" ? [] : undefined;
      if (lines) this.#itemLines = lines;
      if (this.#endsLine()) {
        const isNested = this.#column > indent || (this.#column === indent && this.#isAtDash());
        mapping[key] = isNested ? this.#block(depth + 1, lines) : null;
      } else mapping[key] = this.#inlineValue(indent, depth);
    }
    if (this.#column > indent) throw UNUSUAL;
    return mapping;
  }

  #sequence(depth: number, lines?: number[]): unknown[] {
    const indent = this.#column;
    const items: unknown[] = [];
    while (this.#column === indent && this.#isAtDash()) {
      const dash = this.#at++;
      if (this.#endsLine()) throw UNUSUAL;
      lines?.push(this.#currentLine());
      this.#column += this.#at - dash;
      KEY.lastIndex = this.#at;
      items.push(KEY.test(this.text) ? this.#block(depth + 1) : this.#inlineValue(indent, depth));
    }
    if (this.#column > indent) throw UNUSUAL;
    return items;
  }

  #inlineValue(indent: number, depth: number): unknown {
    const first = this.text[this.#at];
    if (first === "|" || first === ">") return this.#blockScalar(indent);
    const value = this.#value(PLAIN_VALUE, depth);
    if (!this.#endsLine()) throw UNUSUAL;
    return value;
  }

  #value(plain: RegExp, depth: number): unknown {
    const first = this.text[this.#at];
    if (first === '"' || first === "'") return unquote(this.#take(QUOTED_VALUE));
    if (first === "[" || first === "{") return this.#flow(first === "[" ? "]" : "}", depth + 1);
    const value = resolveScalar(this.#take(plain));
    if (typeof value === "number" && !Number.isFinite(value)) throw UNUSUAL;
    return value;
  }

  #flow(closer: string, depth: number): unknown {
    if (depth > MAX_DEPTH / 2) throw UNUSUAL;
    const items: unknown[] = [];
    const mapping: Record<string, unknown> = {};
    for (this.#at++; this.#skipSpaces() !== closer; ) {
      if (closer === "]") items.push(this.#value(FLOW_WORD, depth));
      else {
        const key = this.#key(this.#take(KEY));
        this.#at++;
        this.#skipSpaces();
        mapping[key] = this.#value(FLOW_WORD, depth);
      }
      const next = this.#skipSpaces();
      if (next === ",") this.#at++;
      else if (next !== closer) throw UNUSUAL;
    }
    this.#at++;
    return closer === "]" ? items : mapping;
  }

  #blockScalar(indent: number): string {
    const header = this.#take(BLOCK_HEADER);
    const start = this.#at;
    this.#skipSpaces();
    const margin = this.text.slice(start, this.#at);
    if (margin.length <= indent || this.text[this.#at] === "\n") throw UNUSUAL;
    const lines: string[] = [];
    for (this.#at = start; this.text[this.#at] === "\n" || this.text.startsWith(margin, this.#at); ) {
      const end = this.text.indexOf("\n", this.#at);
      lines.push(this.text.slice(Math.min(this.#at + margin.length, end), end));
      this.#at = end + 1;
    }
    while (lines.at(-1) === "") lines.pop();
    const isFolded = header.startsWith(">");
    if (isFolded && lines.some((line) => line === "" || line.startsWith(" "))) throw UNUSUAL;
    // A line of a few spaces may be a blank one inside the scalar.
    if (this.text.charCodeAt(this.#at) === SPACE && this.#skipsTo("\n")) throw UNUSUAL;
    this.#toContent();
    return lines.join(isFolded ? " " : "\n") + (header.includes("-") ? "" : "\n");
  }

  #key(token: string): string {
    const key = token[0] === '"' || token[0] === "'" ? unquote(token) : resolveScalar(token);
    // Numbers as keys make V8 slow, and js-yaml has a cure for that.
    if (typeof key !== "string" || key === "__proto__" || (key < ":" && /^\d+$/.test(key))) throw UNUSUAL;
    return key;
  }

  #take(pattern: RegExp): string {
    const start = this.#at;
    pattern.lastIndex = start;
    if (!pattern.test(this.text)) throw UNUSUAL;
    this.#at = pattern.lastIndex;
    return this.text.slice(start, this.#at);
  }

  #isAtDash(): boolean {
    const next = this.text.charCodeAt(this.#at + 1);
    return this.text[this.#at] === "-" && (next === SPACE || next === NEWLINE);
  }

  #skipSpaces(): string | undefined {
    while (this.text.charCodeAt(this.#at) === SPACE) this.#at++;
    return this.text[this.#at];
  }

  #skipsTo(character: string): boolean {
    const start = this.#at;
    const found = this.#skipSpaces();
    this.#at = start;
    return found === character;
  }

  /** Skips spaces. If only a comment is left on the line, moves to the next content and returns true. */
  #endsLine(): boolean {
    const next = this.#skipSpaces();
    if (next !== "\n" && (next !== "#" || this.text.charCodeAt(this.#at - 1) !== SPACE)) return false;
    this.#at = (next === "\n" ? this.#at : this.text.indexOf("\n", this.#at)) + 1;
    this.#toContent();
    return true;
  }

  /** From the start of a line to the next character that is neither blank nor in a comment. */
  #toContent(): void {
    let lineStart = this.#at;
    const next = this.#skipSpaces();
    if (next === "\n" || next === "#") {
      this.#take(BLANKS);
      lineStart = this.text.lastIndexOf("\n", this.#at - 1) + 1;
    }
    this.#column = this.#at < this.text.length ? this.#at - lineStart : END;
  }

  #currentLine(): number {
    this.line += countLines(this.text, this.#counted, this.#at);
    this.#counted = this.#at;
    return this.line;
  }
}

function unquote(token: string): string {
  if (token[0] === "'") return token.slice(1, -1).replaceAll("''", "'");
  return token.includes("\\") ? JSON.parse(token) : token.slice(1, -1);
}
