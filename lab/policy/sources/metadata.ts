import { parseYaml } from "../../manifests/yaml.js";
import { MATCH_SCHEMA, type Match } from "../match.js";
import { ENFORCEMENTS, type Enforcement, type RegoModule } from "../model.js";
import { FLAG, fields, mapOf, type Schema, TEXT } from "../schema.js";
import { expectShape } from "./constraints.js";
import { findPackage } from "./rego-text.js";

/** The `# METADATA` block above `package`, with konstraint's `custom` fields. */
export interface Metadata {
  title?: string;
  description?: string;
  custom?: {
    matchers?: Match;
    parameters?: Record<string, Schema>;
    enforcement?: Enforcement;
    skipTemplate?: boolean;
    skipConstraint?: boolean;
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
  };
}

const METADATA_SCHEMA: Schema = fields({
  title: TEXT,
  description: TEXT,
  custom: fields({
    matchers: MATCH_SCHEMA,
    parameters: mapOf({ type: "object" }),
    enforcement: { enum: ENFORCEMENTS },
    skipTemplate: FLAG,
    skipConstraint: FLAG,
    labels: mapOf(TEXT),
    annotations: mapOf(TEXT),
  }),
});

export const METADATA_BLOCK = /^[ \t]*#\s*METADATA[ \t]*\n((?:[ \t]*#.*\n)*)/m;

export function readMetadata({ file, text }: RegoModule): Metadata | undefined {
  const found = METADATA_BLOCK.exec(text.slice(0, findPackage(text)?.start));
  if (!found) return undefined;
  const line = text.slice(0, found.index).split("\n").length;
  // The blank lines make YAML errors name the line of the Rego file.
  const yaml = "\n".repeat(line) + (found[1] ?? "").replace(/^[ \t]*# ?/gm, "");
  const value = parseYaml(yaml, file)[0]?.value ?? {};
  expectShape(value, METADATA_SCHEMA, "METADATA", { file, line });
  return value as Metadata;
}
