import { dirname, join } from "node:path";
import { stringifyExactly } from "../../authoring/large-integers.js";
import { countLines } from "../../manifests/document.js";
import { errorAt } from "../../manifests/limits.js";
import { readText } from "../../manifests/read.js";
import { parseYaml } from "../../manifests/yaml.js";
import { describeError } from "../../system/errors.js";
import type { RegoModule } from "../model.js";
import type { RegoPackage } from "../sources/packages.js";
import { codeOf } from "../sources/rego-text.js";

// Several documents make a list. Any other parser leaves the call undefined, so its test fails.
const PARSE_CONFIG = String.raw`import rego.v1
parse_config(parser, text) := yaml.unmarshal(text) if {
	parser in {"yaml", "json"}
	not contains(text, "\n---\n")
}
parse_config("yaml", text) := [yaml.unmarshal(part) | some part in split(text, "\n---\n")] if contains(text, "\n---\n")
`;
const FILE_CALL = /(?<![\w.])parse_config_file\("([^"\\\n]+\.(?:ya?ml|json))"\)/g;

/** A package's modules, with the functions that conftest's tests build their input with and OPA lacks. */
export function withConftestFunctions({ name, modules }: RegoPackage): RegoModule[] {
  const code = modules.map(({ text }) => codeOf(text)).join("\n");
  const lacks = (builtin: string): boolean =>
    new RegExp(String.raw`[^\n.\w]${builtin}\(`).test(code) &&
    !new RegExp(String.raw`^${builtin}\(`, "m").test(code);
  return [
    ...(lacks("parse_config_file") ? modules.map(withFilesInlined) : modules),
    ...(lacks("parse_config")
      ? [{ file: "(parse_config)", line: 1, text: `package ${name}\n${PARSE_CONFIG}` }]
      : []),
  ];
}

/** OPA cannot read files, so each call gives way to its value, on the same line. */
function withFilesInlined(module: RegoModule): RegoModule {
  const code = codeOf(module.text);
  const text = module.text.replace(FILE_CALL, (call, path: string, at: number) => {
    if (code[at] !== call[0]) return call;
    const file = join(dirname(module.file), path);
    try {
      const values = parseYaml(readText(file), file).map(({ value }) => value);
      return `json.unmarshal(${JSON.stringify(stringifyExactly(values.length > 1 ? values : (values[0] ?? null)))})`;
    } catch (error) {
      const { message, fix = "" } = describeError(error);
      throw errorAt({ file: module.file, line: 1 + countLines(code, 0, at) }, message, fix);
    }
  });
  return { ...module, text };
}
