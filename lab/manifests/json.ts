import { parseExactly } from "../authoring/large-integers.js";
import type { Document } from "./document.js";
import { MAX_DEPTH, tooDeep } from "./limits.js";

interface Span {
  start: number;
  end: number;
  line: number;
  itemLines: number[];
}

/** Reads JSON values that follow one another, as `jq` prints them. Undefined when the text is not that. */
export function parseJsonStream(text: string, file: string): Document[] | undefined {
  const spans = findValues(text, file);
  try {
    return spans?.map(({ start, end, line, itemLines }) => ({
      value: parseExactly(text.slice(start, end)),
      line,
      ...(itemLines.length > 0 && { itemLines }),
    }));
  } catch {
    return undefined;
  }
}

/** Finds where each top-level value and each entry of its `items` starts. `JSON.parse` checks the rest. */
function findValues(text: string, file: string): Span[] | undefined {
  const spans: Span[] = [];
  let span: Span | undefined;
  let depth = 0;
  let line = 1;
  let inItems = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === "\n") line++;
    else if (character === " " || character === "\t" || character === "\r") continue;
    else if (character === "{" || character === "[") {
      if (depth === 0) span = { start: at, end: at, line, itemLines: [] };
      if (depth === 2 && inItems) span?.itemLines.push(line);
      if (++depth > MAX_DEPTH) throw tooDeep({ file, line });
    } else if (depth === 0) return undefined;
    else if (character === "}" || character === "]") {
      if (--depth === 0 && span) spans.push({ ...span, end: at + 1 });
    } else if (character === '"') {
      if (depth === 1) inItems = text.startsWith('"items"', at);
      for (at++; at < text.length && text[at] !== '"'; at++) if (text[at] === "\\") at++;
    }
  }
  return depth === 0 ? spans : undefined;
}
