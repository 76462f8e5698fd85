import { relative } from "node:path";
import { stringifyExactly } from "../authoring/large-integers.js";
import type { LabelSelector, Match } from "./match.js";
import { type Constraint, isWarningRule, type Policy, type PolicySet } from "./model.js";
import type { Schema } from "./schema.js";
import { specOf } from "./sources/constraints.js";
import { METADATA_BLOCK } from "./sources/metadata.js";

export const DOCS_HEADER = "<!-- Written by `hooklab policy docs`. Edit the policies, not this file. -->\n";

/** A Markdown page about every policy in a folder. Paths are given from `directory`. */
export function formatDocs(set: PolicySet, directory: string, { rego = true } = {}): string {
  const policies = set.policies.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  const constraintsOf = (policy: Policy): Constraint[] =>
    set.constraints.filter((found) => found.policy === policy);
  const overview = policies.map((policy) => [
    `[${plain(policy.name)}](#${policy.name
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-")})`,
    plain(policy.title ?? ""),
    [...new Set(constraintsOf(policy).map(describeEnforcement))].join(", ") || "not enforced",
  ]);
  const sections = policies.flatMap((policy) => [
    `## ${plain(policy.name)}`,
    policy.title ? `**${plain(policy.title)}**` : "",
    // A description is the author's Markdown, but it gets no HTML.
    policy.description?.trim().replace(/(`[^`\n]*`)|</g, (_, span) => span ?? "&lt;") ?? "",
    `Source: ${code(relative(directory, policy.file) || policy.file)}. Kind: ${code(policy.kind)}.`,
    table(
      ["Constraint", "Enforcement", "Applies to", "Parameters"],
      constraintsOf(policy).map(describeConstraint),
    ),
    table(
      ["Parameter", "Type", "Default", "Description"],
      Object.entries(policy.parameters?.properties ?? {}).map(describeParameter),
    ),
    rego ? fenced(sourceOf(policy)) : "",
  ]);
  const blocks = ["# Policies", table(["Policy", "Title", "Enforcement"], overview), ...sections];
  return `${DOCS_HEADER}\n${blocks.filter(Boolean).join("\n\n")}\n`;
}

function sourceOf({ source }: Policy): string {
  return source.replace(METADATA_BLOCK, "").trim();
}

function describeEnforcement({ object, policy }: Constraint): string {
  const level = specOf(object).enforcementAction ?? "deny";
  if (level !== "deny") return level;
  return [...new Set(policy.rules.map((rule) => (isWarningRule(rule) ? "warn" : "deny")))].join(" and ");
}

function describeConstraint(constraint: Constraint): string[] {
  const { name, match, parameters } = constraint;
  const values = Object.entries(parameters).map(([key, value]) => code(`${key}: ${stringifyExactly(value)}`));
  return [plain(name), describeEnforcement(constraint), describeMatch(match), values.join(", ")];
}

function describeParameter([name, schema]: [string, Schema]): string[] {
  const type = schema.type === "array" ? `array of ${schema.items?.type ?? "any"}` : (schema.type ?? "any");
  const fallback = schema.default === undefined ? "" : code(stringifyExactly(schema.default));
  return [code(name), plain(type), fallback, plain(schema.description ?? "")];
}

function describeMatch(match: Match): string {
  const listed = (label: string, names?: string[]): string =>
    names?.length ? `${label} ${names.map(code).join(", ")}` : "";
  const kinds = (match.kinds ?? []).flatMap(({ apiGroups, kinds }) =>
    (apiGroups?.length ? apiGroups : ["*"]).flatMap((group) =>
      (kinds?.length ? kinds : ["*"]).map((kind) => code(`${group || "core"}/${kind}`)),
    ),
  );
  return [
    kinds.join(", ") || "every kind",
    match.scope && match.scope !== "*" ? `scope ${match.scope}` : "",
    listed("named", match.name ? [match.name] : []),
    listed("in namespaces", match.namespaces),
    listed("outside namespaces", match.excludedNamespaces),
    listed("with labels", requirementsOf(match.labelSelector)),
    listed("in namespaces labelled", requirementsOf(match.namespaceSelector)),
  ]
    .filter(Boolean)
    .join("; ");
}

function requirementsOf(selector?: LabelSelector): string[] {
  return [
    ...Object.entries(selector?.matchLabels ?? {}).map(([key, value]) => `${key}=${value}`),
    ...(selector?.matchExpressions ?? []).map(({ key, operator, values }) =>
      `${key} ${operator} ${values?.join(",") ?? ""}`.trim(),
    ),
  ];
}

function table(heading: string[], rows: string[][]): string {
  if (rows.length === 0) return "";
  const line = (cells: string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [heading, heading.map(() => "---"), ...rows].map(line).join("\n");
}

function plain(text: string): string {
  return String(text)
    .trim()
    .replace(/\s+/g, " ")
    .replace(/[\\`*_[\]<>&]/g, "\\$&");
}

/** More backticks than the text has in a row, so that it cannot end its own code block. */
function backticks(text: string, least: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}

function code(text: string): string {
  const marks = backticks(text, 1);
  const space = marks.length > 1 ? " " : "";
  return marks + space + text.replace(/\s+/g, " ") + space + marks;
}

function fenced(rego: string): string {
  return `${backticks(rego, 3)}rego\n${rego}\n${backticks(rego, 3)}`;
}
