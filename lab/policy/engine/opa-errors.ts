import { LabError } from "../../system/errors.js";
import type { RegoModule } from "../model.js";

/** One entry of `errors` in OPA's JSON. */
export interface OpaProblem {
  code?: string;
  message: string;
  location?: { file: string; row: number };
}

/** A mistake in a policy, at the user's own file and line. */
export class RegoError extends LabError {
  constructor(
    message: string,
    fix: string,
    readonly file?: string,
    readonly line?: number,
  ) {
    super(message, fix);
  }
}

const MODULE_PLACE = /(?:[^\s:]*\/)?rego\/(\d+)\.rego:(\d+)/g;

/** What OPA calls the module at this index. */
export const moduleId = (index: number): string => `rego/${index}.rego`;

/** Replaces OPA's names for our copies of the modules with the files and lines that they came from. */
export function withUserPlaces(text: string, modules: readonly RegoModule[]): string {
  return text.replace(MODULE_PLACE, (whole, index: string, row: string) => {
    const module = modules[Number(index)];
    return module ? `${module.file}:${module.line + Number(row) - 1}` : whole;
  });
}

export function describeProblems(problems: readonly OpaProblem[]): string {
  return problems
    .map(
      ({ code, message, location }) =>
        `${location ? `${location.file}:${location.row}: ` : ""}${code}: ${message}`,
    )
    .join("\n");
}

/** Turns what OPA printed or answered into an error for the user. */
export function regoError(output: string, modules: readonly RegoModule[]): RegoError {
  const [, index, row] = new RegExp(MODULE_PLACE.source).exec(output) ?? [];
  const module = modules[Number(index)];
  const message = withUserPlaces(output, modules)
    .replace(/^(?:error: )?(?:[\w ]+ error: )*(?:\d+ errors? occurred[\w ]*:\s*)?/, "")
    .replace(/hooklab\.templates(?:\.\w+|\["\w+"\])\./g, "")
    .replace(/(?<=\S) import future\.keywords\.\w+/g, "")
    .trim();
  return new RegoError(message, suggestFix(message), module?.file, module && module.line + Number(row) - 1);
}

function suggestFix(message: string): string {
  if (message.includes("keyword is required")) {
    return 'Write this rule in Rego v1. A folder that uses template strings ($"…") cannot hold v0.';
  }
  if (message.includes("external_data"))
    return "Gatekeeper's external data providers are not available here.";
  if (/undefined function parse_(?:combined_)?config/.test(message))
    return 'Use yaml.unmarshal or json.unmarshal. Of conftest\'s functions, `policy test` alone has parse_config and parse_config_file("NAME.yaml").';
  if (message.includes("undefined function"))
    return "Check the name, and that its lib is in the policy folder.";
  return "Correct the Rego at that line.";
}
