// OPA alone parses and evaluates Rego. These functions only find and rename top-level names, so that
// policies can be grouped and kept apart without a round trip to it. They keep line numbers as they are.

const COMMENT_OR_STRING = /#.*|"(?:[^"\\\n]|\\.)*"|`[^`]*`/g;
const PATH = String.raw`(?:\.\w+|\["[^"\n]*"\])`;
const PACKAGE = new RegExp(String.raw`^(\s*package\s+)(\w+${PATH}*)`);
const DATA_REFERENCE = new RegExp(String.raw`(?<![\w.])data(${PATH}+)`, "g");

const blank = (text: string): string => text.replace(/[^\n]/g, " ");

const TOKEN = new RegExp(`${COMMENT_OR_STRING.source}|\\$["\`]|[{}]`, "g");
// The text of a template string, up to its end or its next `{expression}`.
const TEMPLATE_TEXT: Record<string, RegExp> = { '"': /(?:[^"\\{]|\\.)*["{]/y, "`": /(?:\\\{|[^`{])*[`{]/y };

/** Replaces each comment and string. The expressions inside a template string are code, and stay. */
function replaceTokens(text: string, replace: (token: string) => string): string {
  /** For each open brace, the pattern that goes on with its template string, if it is in one. */
  const open: (RegExp | undefined)[] = [];
  let result = "";
  let done = 0;
  TOKEN.lastIndex = 0;
  for (let found = TOKEN.exec(text); found; found = TOKEN.exec(text)) {
    const [token] = found;
    if (token === "{") open.push(undefined);
    const template =
      token === "}" ? open.pop() : token[0] === "$" ? TEMPLATE_TEXT[token.slice(1)] : undefined;
    if (template) {
      template.lastIndex = TOKEN.lastIndex;
      if (!template.test(text)) break;
      TOKEN.lastIndex = template.lastIndex;
      if (text[TOKEN.lastIndex - 1] === "{") open.push(template);
    } else if (token === "{" || token === "}") continue;
    const start = found.index + Number(token[0] === "$");
    result += text.slice(done, start) + replace(text.slice(start, TOKEN.lastIndex));
    done = TOKEN.lastIndex;
  }
  return result + text.slice(done);
}

export function withoutComments(text: string): string {
  return replaceTokens(text, (token) => (token.startsWith("#") ? blank(token) : token));
}

/** The text with comments and the insides of strings blanked, at the same positions. */
export function codeOf(text: string): string {
  return replaceTokens(text, (token) =>
    token.startsWith("#") ? blank(token) : `"${blank(token.slice(1, -1))}"`,
  );
}

/** The package as written, such as `lib.core`, and where it stands. */
export function findPackage(text: string): { name: string; start: number; end: number } | undefined {
  const [whole, keyword, name] = PACKAGE.exec(withoutComments(text)) ?? [];
  return whole && keyword && name ? { name, start: keyword.length, end: whole.length } : undefined;
}

export function renamePackage(text: string, name: string): string {
  const found = findPackage(text);
  return found ? text.slice(0, found.start) + name + text.slice(found.end) : text;
}

/** `lib["core"].name` as `["lib", "core", "name"]`. */
export function segmentsOf(path: string): string[] {
  return [...path.matchAll(/"([^"]*)"|\w+/g)].map(([word, quoted]) => quoted ?? word);
}

/** The names of the rules in a module, without functions. */
export function findRules(text: string): string[] {
  const names = new Set<string>();
  let depth = 0;
  // A rule starts a line, follows another's body, or stands before `contains`.
  const tokens = /(?:^|(?<=\}))[ \t]*(\w+)\b(?!\()|\b(?<!\.)(\w+)(?= +contains )|[[\]{}()]/gm;
  for (const [token, first, name = first] of codeOf(text).matchAll(tokens)) {
    if (name === undefined) depth += "[{(".includes(token) ? 1 : -1;
    else if (depth === 0) names.add(name);
  }
  return [...names];
}

/** The fixed start of each reference into `data`, imports included. */
export function findDataPaths(text: string): string[][] {
  return dataReferences(text).map(({ path }) => path);
}

/** Moves the module's package, and its references to the packages under `roots`, below `prefix`. */
export function moveUnder(text: string, prefix: string, roots: readonly string[]): string {
  let moved = text;
  for (const { index, path } of dataReferences(text).reverse()) {
    const end = index + "data".length;
    if (roots.includes(path[0] ?? "")) moved = `${moved.slice(0, end)}.${prefix}${moved.slice(end)}`;
  }
  const name = findPackage(moved)?.name ?? "";
  return roots.includes(segmentsOf(name)[0] ?? "") ? renamePackage(moved, `${prefix}.${name}`) : moved;
}

function dataReferences(text: string): { index: number; path: string[] }[] {
  const code = codeOf(text);
  return [...text.matchAll(DATA_REFERENCE)]
    .filter(({ index }) => code[index] === "d")
    .map(({ index, 1: path = "" }) => ({ index, path: segmentsOf(path) }));
}

// In v0 these words are also valid names, so each pattern fits only the keyword.
const KEYWORD_USES: Record<string, RegExp> = {
  if: /(?<![\w.])if(?:\s*[{(]|\s+[^\s=:])/,
  contains: /^[ \t]*[\w.[\]" ]+[ \t]contains(?:\s*[{["]|\s+[^\s=:])/m,
  in: /[\w\])}"][ \t]+in(?:\s*[{[]|\s+[^\s=:])/,
  every: /(?<![\w.])every\s+\w+\s*(?:,|in\b)/,
};

/** Imports the v1 keywords that a module uses, so that v0 and v1 modules load side by side. */
export function importKeywords(text: string, separator = " "): string {
  const code = codeOf(text);
  const end = findPackage(text)?.end;
  if (end === undefined || /\bimport\s+(?:rego\.v1|future\.keywords)(?![\w.])/.test(code)) return text;
  const body = code.replace(/\bimport\s+\S+/g, "");
  const imports = Object.entries(KEYWORD_USES)
    .filter(([keyword, use]) => use.test(body) && !code.includes(`future.keywords.${keyword}`))
    .map(([keyword]) => `${separator}import future.keywords.${keyword}`);
  return text.slice(0, end) + imports.join("") + text.slice(end);
}

/** OPA reads `$"…"` only when it is not in v0 mode. */
export function usesTemplateStrings(text: string): boolean {
  return text.includes("$") && codeOf(text).includes('$"');
}

/** Outside strings only. With a tab in it, a module would be written to YAML as one long quoted line. */
export function tabsToSpaces(text: string): string {
  const tokenOrTab = new RegExp(`${COMMENT_OR_STRING.source}|\t`, "g");
  return text.replace(tokenOrTab, (token) => (/^["`]/.test(token) ? token : token.replaceAll("\t", "  ")));
}
