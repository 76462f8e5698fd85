// The usual ways in which a module reaches files beside it, which a bundler does not follow.

const LOCATION = /\bimport\.meta\.(url|dirname|filename)\b|\b__(dirname|filename)\b/;
const FOLDER = String.raw`(?:import\.meta\.dirname|__dirname|fileURLToPath\(import\.meta\.url\)\))`;
const TEXT = String.raw`["'\x60][^"'\x60\n]+["'\x60]`;
const NAMED_PATH = new RegExp(
  [
    // new URL("x", import.meta.url)
    String.raw`(${TEXT}),\s*import\.meta\.url`,
    // join(__dirname, "x", "y"), and __dirname + "/x"
    String.raw`${FOLDER}((?:\s*[,+]\s*${TEXT})+)`,
    // The same in a template.
    String.raw`${FOLDER}\}(/[^\x60$\n]+)`,
  ].join("|"),
  "g",
);

const MADE_REQUIRE = String.raw`(?:\w+\.)?createRequire\(\s*import\.meta\.url\s*\)`;

export function usesLocation(source: string): boolean {
  return LOCATION.test(source);
}

/** The paths that `source` spells out, from its own folder. */
export function pathsNamedIn(source: string): string[] {
  return [...source.matchAll(NAMED_PATH)].map(([, inUrl, inParts, inTemplate]) => {
    const parts = (inUrl ?? inParts)?.match(new RegExp(TEXT, "g"));
    return parts?.map((part) => part.slice(1, -1)).join("/") ?? inTemplate ?? "";
  });
}

/** esbuild bundles what the plain `require` loads, and not what one from `createRequire` does. */
export function withPlainRequire(source: string): string {
  return source
    .replace(new RegExp(String.raw`\b(const|let|var) require *= *${MADE_REQUIRE}`, "g"), "$1 __unused = 0")
    .replace(new RegExp(String.raw`${MADE_REQUIRE}(?=\()`, "g"), "require");
}
