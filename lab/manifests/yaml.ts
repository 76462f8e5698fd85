import { parseExactly, stringifyExactly } from "../authoring/large-integers.js";
import { countLines, type Document, normaliseText } from "./document.js";
import { jsYaml, parseFullYaml } from "./full-yaml.js";
import { parseJsonStream } from "./json.js";
import { errorAt } from "./limits.js";
import { parseSimpleYaml } from "./simple-yaml.js";

export type { Document } from "./document.js";

/** Reads YAML or JSON as kubectl does. Empty documents are left out; `file` is for error messages. */
export function parseYaml(text: string, file: string): Document[] {
  return [...eachDocument(text, file)];
}

/** As `parseYaml`, one document at a time, so that a huge file need not be held as objects. */
export function* eachDocument(raw: string, file: string): Generator<Document> {
  const text = normaliseText(raw);
  if (text.includes("\0")) {
    const line = 1 + countLines(text, 0, text.indexOf("\0"));
    throw errorAt(
      { file, line },
      "not UTF-8 text (it holds zero bytes, as UTF-16 does)",
      "Save it as UTF-8.",
    );
  }
  const json = /^\s*\{/.test(text) ? parseJsonStream(text, file) : undefined;
  if (json) return yield* json;

  const separator = /\n---(?=[\s#]|$)/g;
  for (let start = 0, line = 1; start < text.length; ) {
    separator.lastIndex = start;
    const end = (separator.exec(text)?.index ?? text.length) + 1;
    const part = text.slice(start, end).replace(/^---[ \t]*(?:#.*)?\n/, "\n");
    // A `%YAML` directive belongs to the next document and changes nothing for kubectl.
    const documents = /^%YAML .*\s*$/.test(part)
      ? []
      : (parseSimpleYaml(part, line) ?? parseFullYaml(part, { file, line }));
    for (const document of documents) if (document.value != null) yield document;
    if (end < text.length) line += countLines(part);
    start = end;
  }
}

/** YAML that kubectl reads back as the same values, with `---` between documents. */
export function formatYaml(documents: readonly unknown[]): string {
  const { library, schema: kubectlSchema } = jsYaml();
  // kubectl keeps a date as text, but other readers do not, so it is quoted all the same.
  const date = new library.Type("date", {
    kind: "scalar",
    resolve: (text) => /^\d{4}-\d\d?-\d\d?/.test(text),
  });
  const schema = kubectlSchema.extend({ implicit: [date] });
  // The round trip through JSON drops `undefined` and turns a Date into text, as the wire would.
  const format = (document: unknown): string =>
    library.dump(parseExactly(stringifyExactly(document ?? null)), {
      schema,
      lineWidth: -1,
      quotingType: '"',
    });
  return documents.map(format).join("---\n");
}
