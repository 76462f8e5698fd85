import { createRequire } from "node:module";
import type * as JsYaml from "js-yaml";
import { isObject } from "../authoring/json.js";
import { LabError } from "../system/errors.js";
import { expandAliases, markMerge } from "./aliases.js";
import { disputeScalar, refuseHiddenBreaks, upToEndMark } from "./disputed.js";
import { countLines, type Document } from "./document.js";
import { errorAt, MAX_DEPTH, type Place, tooDeep } from "./limits.js";
import { resolveScalar } from "./scalars.js";

let loaded: { library: typeof JsYaml; schema: JsYaml.Schema } | undefined;

/** js-yaml with kubectl's scalars, loaded on first use. */
export function jsYaml(): { library: typeof JsYaml; schema: JsYaml.Schema } {
  if (loaded) return loaded;
  const library: typeof JsYaml = createRequire(import.meta.url)("js-yaml");
  const scalar = (tag: string, options: JsYaml.TypeConstructorOptions): JsYaml.Type =>
    new library.Type(`tag:yaml.org,2002:${tag}`, { kind: "scalar", ...options });
  const typed = (tag: string, fits: (value: unknown) => boolean): JsYaml.Type =>
    scalar(tag, {
      resolve: (text) => fits(resolveScalar(text ?? "")),
      construct: (text) => resolveScalar(text ?? ""),
      predicate: fits,
      represent: (value) => String(value),
    });
  const schema = library.FAILSAFE_SCHEMA.extend({
    implicit: [
      typed("null", (value) => value === null),
      typed("bool", (value) => typeof value === "boolean"),
      typed("int", (value) => Number.isInteger(value) || typeof value === "bigint"),
      typed("float", Number.isFinite),
      scalar("infinite", {
        resolve: (text) => typeof resolveScalar(text) === "number",
        construct: refuseInfinite,
      }),
      scalar("merge-mark", { resolve: (text) => text === "<<", construct: markMerge }),
    ],
    explicit: [
      scalar("binary", { construct: (text) => Buffer.from(text ?? "", "base64").toString() }),
      // kubectl drops a tag that it does not know and keeps the value.
      ...(["scalar", "sequence", "mapping"] as const).map(
        (kind) => new library.Type("", { kind, multi: true, construct: (value) => value ?? "" }),
      ),
    ],
  });
  loaded = { library, schema };
  return loaded;
}

function refuseInfinite(text: string): never {
  throw new RangeError(`${text} is not a number that JSON can hold`);
}

const LEADING_BLANKS = /(?:\s|#.*)*/y;

/** Reads the text between two `---` lines, which starts at `place`. */
export function parseFullYaml(whole: string, place: Place): Document[] {
  refuseHiddenBreaks(whole, place);
  const text = upToEndMark(whole, place);
  const { library, schema } = jsYaml();
  const lines = new Map<unknown, number>();
  const open: { line: number; position: number }[] = [];
  let rootLine = place.line;
  // A mapping is known only when it closes, so each node's start waits on a stack.
  const listener = (event: string, state: JsYaml.State): void => {
    if (event === "open") return void open.push({ line: state.line, position: state.position });
    const start = open.pop();
    // js-yaml would read `{{ name }}` as a mapping with the key "[object Object]". kubectl refuses it.
    if (isObject(state.result) && "[object Object]" in state.result) {
      open.push({ line: state.line, position: state.position });
      throw new TypeError("a mapping is used as a key");
    }
    const dispute =
      start &&
      state.kind === "scalar" &&
      disputeScalar(state.result, state.input, start.position, state.position);
    if (dispute) {
      throw errorAt({ file: place.file, line: place.line + state.line }, ...dispute);
    }
    if (!start || open.length > 3 || (open.length > 0 && !isObject(state.result))) return;
    LEADING_BLANKS.lastIndex = start.position;
    LEADING_BLANKS.test(state.input);
    const line = place.line + start.line + countLines(state.input, start.position, LEADING_BLANKS.lastIndex);
    if (open.length === 0) rootLine = line;
    if (!lines.has(state.result)) lines.set(state.result, line);
  };
  const options = { schema, json: true, maxDepth: MAX_DEPTH, listener };
  let values: unknown[];
  try {
    values = library.loadAll(text, null, options);
  } catch (error) {
    if (error instanceof LabError) throw error;
    throw explain(error, text, place, open.at(-1)?.line ?? 0);
  }
  const hasAliases = text.includes("<<") || (text.includes("&") && text.includes("*"));
  return values.map((value) => {
    const line = lines.get(value) ?? rootLine;
    const items = isObject(value) && Array.isArray(value.items) ? value.items : undefined;
    return {
      value: hasAliases ? expandAliases(value, text.length, { file: place.file, line }) : value,
      line,
      ...(items && { itemLines: items.map((item) => lines.get(item) ?? line) }),
    };
  });
}

function explain(error: unknown, text: string, start: Place, lastLine: number): Error {
  const { reason = (error as Error).message, mark } = error as Partial<JsYaml.YAMLException>;
  const index = mark?.line ?? lastLine;
  const place = { file: start.file, line: start.line + index };
  if (reason.includes("maxDepth")) return tooDeep(place);
  const source = text.split("\n", index + 1)[index] ?? "";
  return errorAt(place, `not valid YAML: ${reason}`, suggestFix(reason, source, text, start.file));
}

function suggestFix(reason: string, source: string, text: string, file: string): string {
  if (/\.([cm]?[jt]s|go|py|rego)$/i.test(file)) return "This is source code. Give a YAML or JSON file.";
  if (/^ *\t/.test(source)) return "Indent with spaces, not tabs.";
  if (source.includes("{{")) return "This looks like a template: render it first, as `helm template` does.";
  if (reason.includes("missed comma") && /(?:[\s[,]-|\w:)[,\]}]/.test(source))
    return "Inside brackets or braces, quote a lone `-` and a value that ends in `:`.";
  if (reason.includes("alias"))
    return "Define the anchor above its alias, or quote a value that starts with `*`.";
  if (reason.includes("JSON can hold")) return "Quote it to make it text.";
  if (text.includes("\u00a0"))
    return "Replace the no-break spaces, which come from web pages, with plain ones.";
  if (/^```/m.test(text)) return "Remove the ``` lines around it.";
  if (/^\s*\/\//m.test(text)) return "Remove the // comments, which neither JSON nor YAML has.";
  return "Check the indentation and quotes on this line and the one above. Quote a value that holds `: `.";
}
