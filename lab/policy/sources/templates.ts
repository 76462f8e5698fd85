import type { Manifest } from "../../cluster/objects.js";
import { errorAt } from "../../manifests/limits.js";
import type { Policy, RegoModule } from "../model.js";
import { fields, listOf, type Schema, TEXT } from "../schema.js";
import { expectShape } from "./constraints.js";
import { findPackage, findRules, moveUnder, renamePackage } from "./rego-text.js";
import { findInventoryKinds } from "./usage.js";

export const TEMPLATE_GROUP = "templates.gatekeeper.sh";
export const TITLE_ANNOTATION = "metadata.gatekeeper.sh/title";
const SYNC_ANNOTATION = "metadata.gatekeeper.sh/requires-sync-data";

interface RegoSource {
  rego?: string;
  libs?: string[];
}

interface TemplateSpec {
  crd: { spec: { names: { kind: string }; validation?: { openAPIV3Schema?: Schema } } };
  targets: (RegoSource & { code?: { engine?: string; source?: RegoSource }[] })[];
}

const SOURCE_FIELDS: Record<string, Schema> = { rego: TEXT, libs: listOf(TEXT) };
const TEMPLATE_SCHEMA: Schema = fields(
  {
    crd: fields({ spec: fields({ names: fields({ kind: TEXT }, "kind") }, "names") }, "spec"),
    targets: listOf(fields({ ...SOURCE_FIELDS, code: listOf(fields({ source: fields(SOURCE_FIELDS) })) })),
  },
  "crd",
  "targets",
);

export function kindOfTemplate({ file, line, object }: Manifest): string {
  expectShape(object.spec ?? {}, TEMPLATE_SCHEMA, "spec", { file, line });
  return (object.spec as TemplateSpec).crd.spec.names.kind;
}

/** Reads a ConstraintTemplate. `fileText` is the YAML that holds it, for the lines of Rego errors. */
export function readTemplate(manifest: Manifest, fileText: string): Policy {
  const { file, line, object } = manifest;
  const kind = kindOfTemplate(manifest);
  const { crd, targets } = object.spec as TemplateSpec;
  const [target] = targets;
  const source = target?.code?.find((code) => code?.engine === "Rego")?.source ?? target;
  if (!source?.rego) {
    const isCel = target?.code?.some((code) => code?.engine === "K8sNativeValidation");
    throw errorAt(
      manifest,
      `ConstraintTemplate ${object.metadata?.name ?? kind} (${kind}) has ${isCel ? "only CEL and " : ""}no Rego`,
      "Add Rego to it or move it out of the folder. `hooklab compare` runs CEL as a ValidatingAdmissionPolicy.",
    );
  }
  if (findPackage(source.rego) && !findRules(source.rego).includes("violation")) {
    throw errorAt(
      manifest,
      `the Rego of ${kind} has no \`violation\` rule`,
      "Gatekeeper runs only that rule: add it.",
    );
  }

  // Templates may share package names and carry different copies of one lib, so each gets its own tree.
  const prefix = `hooklab.templates[${JSON.stringify(kind)}]`;
  const locate = (text: string): RegoModule => ({ file, line: lineOf(text, fileText, line), text });
  const entry = `${prefix}.entry`;
  const modules = [source.rego, ...(source.libs ?? [])].map(locate).map((module, index) => {
    const text = moveUnder(module.text, prefix, ["lib"]);
    return { ...module, text: index === 0 ? renamePackage(text, entry) : text };
  });
  const annotations = object.metadata?.annotations ?? {};
  return {
    file,
    line,
    name: object.metadata?.name ?? kind.toLowerCase(),
    kind,
    title: annotations[TITLE_ANNOTATION],
    description: annotations.description,
    package: entry,
    rules: ["violation"],
    hasExceptions: false,
    source: source.rego,
    modules,
    input: { review: true, request: false, object: false },
    parameters: crd.spec.validation?.openAPIV3Schema,
    inventoryKinds: findInventoryKinds(modules).flatMap((found) =>
      found === "*" ? syncedKinds(annotations[SYNC_ANNOTATION]) : found,
    ),
    template: object,
  };
}

/** The annotation is JSON inside stray quotes, so its kinds are picked out rather than parsed. */
function syncedKinds(annotation: string | undefined): string[] {
  const lists = [...String(annotation).matchAll(/"kinds"\s*:\s*\[([^\]]*)\]/g)];
  return lists.length > 0 ? lists.flatMap(([, list = ""]) => list.match(/\w+/g) ?? []) : ["*"];
}

/** Where a block of Rego starts in its YAML file, found by its `package` line. */
function lineOf(rego: string, fileText: string, templateLine: number): number {
  const regoLines = rego.split("\n");
  const offset = regoLines.findIndex((text) => /^\s*package\s/.test(text));
  const wanted = regoLines[offset]?.trim();
  const index = fileText.split("\n").findIndex((text, at) => at >= templateLine && text.trim() === wanted);
  return index < 0 ? templateLine : index + 1 - offset;
}
