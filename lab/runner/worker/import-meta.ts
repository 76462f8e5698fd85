const INLINE_MAP = "\n//# sourceMappingURL=data:application/json;base64,";

/** Gives a module the `import.meta.url` that it has under plain tsx. From Node 22 on, `responseURL` no longer does. */
export function withImportMetaUrl(source: string, url: string): string {
  if (!source.includes("import.meta")) return source;
  const statement = `import.meta.url=${JSON.stringify(url)};`;
  const code = source.replace(/^#!/, "//");
  const mapAt = code.lastIndexOf(INLINE_MAP) + INLINE_MAP.length;
  if (mapAt < INLINE_MAP.length) return statement + code;

  // tsx puts a whole file on one line, so the statement gets a line of its own and the map moves down.
  const map = JSON.parse(Buffer.from(code.slice(mapAt), "base64").toString());
  const moved = Buffer.from(JSON.stringify({ ...map, mappings: `;${map.mappings}` })).toString("base64");
  return `${statement}\n${code.slice(0, mapAt)}${moved}`;
}
