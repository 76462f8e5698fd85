import { isObject } from "../../authoring/json.js";
import type { Manifest } from "../../cluster/objects.js";
import { errorAt } from "../../manifests/limits.js";
import { manifestsOf } from "../../manifests/parse.js";
import { listFiles, readText } from "../../manifests/read.js";
import { meantName } from "../../manifests/spelling.js";
import { parseYaml } from "../../manifests/yaml.js";
import { LabError } from "../../system/errors.js";
import { groupOf } from "../match.js";
import type { Constraint, Policy, PolicySet } from "../model.js";
import { CONSTRAINT_GROUP, readConstraint, specOf } from "./constraints.js";
import { noticeMissingData, readData } from "./data.js";
import { expectPolicyFolder, isDataFile, isRegoFile, POLICY_FILE } from "./files.js";
import { isTestFile, readPackages } from "./packages.js";
import { readRegoPolicies, unsetParameters } from "./rego-policies.js";
import { segmentsOf } from "./rego-text.js";
import { kindOfTemplate, readTemplate, TEMPLATE_GROUP } from "./templates.js";
import { expectsCombinedInput } from "./usage.js";

export const GENERATED_HEADER = "# Written by `hooklab policy generate`. Edit the source, not this file.\n";
/** Ends the kind of the template that `policy generate` makes of a policy's `warn` rules. */
export const WARNINGS_SUFFIX = "Warnings";

interface GatekeeperObject extends Manifest {
  fileText: string;
  isGenerated: boolean;
}

/** Reads a policy folder, or one file. Throws when it holds nothing to enforce. */
export function loadPolicies(directory: string): PolicySet {
  const set = loadDefinitions(directory);
  if (set.constraints.length > 0) return set;
  throw new LabError(
    `${directory}: no policy to enforce, because no ConstraintTemplate has a Constraint`,
    `Add a Constraint of kind ${set.policies[0]?.kind} to the folder.`,
  );
}

/** As `loadPolicies`, but templates need no Constraint. */
export function loadDefinitions(directory: string): PolicySet {
  expectPolicyFolder(directory);
  const files = listFiles([directory], POLICY_FILE);
  // A `package inventory` is a stand-in for tests, and would clash with the real one.
  const packages = readPackages(files.filter((file) => isRegoFile(file) && !isTestFile(file))).filter(
    ({ name }) => segmentsOf(name)[0] !== "inventory",
  );
  const implied = readRegoPolicies(packages);
  const objects = files
    .filter((file) => !isRegoFile(file) && !isDataFile(file))
    .flatMap(readGatekeeperObjects);
  for (const manifest of objects) refuseMisspeltGroup(manifest);
  const { templates, written } = withoutGeneratedCopies(objects, implied);

  const fromTemplates = templates.map((template) => readTemplate(template, template.fileText));
  const policies = [...implied.map(({ policy }) => policy), ...fromTemplates];
  refuseSharedKinds(fromTemplates);
  const explicit = written.map((manifest) => readConstraint(manifest, policyFor(manifest, policies)));
  if (policies.length === 0) {
    throw new LabError(
      `${directory}: no policy found`,
      "Give a folder with Rego that has `deny`, `violation` or `warn` rules, or ConstraintTemplates with Constraints.",
    );
  }
  const isUnbound = (policy: Policy): boolean => !explicit.some((constraint) => constraint.policy === policy);
  const data = readData(directory, files);
  const remaining = implied.filter(({ policy }) => isUnbound(policy));
  return {
    policies,
    constraints: [...remaining, ...explicit].sort((a, b) => (a.name < b.name ? -1 : Number(a.name > b.name))),
    modules: [...packages, ...fromTemplates].flatMap(({ modules }) => modules),
    data,
    notices: [
      ...noticeMissingData([...new Set(implied.flatMap(({ policy }) => policy.modules))], packages, data),
      ...implied
        .filter(({ policy }) => expectsCombinedInput(policy.source))
        .map(
          ({ file }) =>
            `${file}: rules written for conftest's --combine get one object here. Read the others from data.inventory.`,
        ),
      ...fromTemplates
        .filter(isUnbound)
        .map(({ file, kind }) => `${file}: ${kind} has no Constraint, so it is not run.`),
      ...remaining.filter((constraint) => unsetParameters(constraint).length > 0).map(describeUnset),
    ],
  };
}

function describeUnset(constraint: Constraint): string {
  const { file, policy } = constraint;
  return `${file}: no value for ${unsetParameters(constraint).join(", ")}. Add a \`default\`, or a ${policy.kind} Constraint.`;
}

/** A policy folder often holds sample manifests and other YAML too, which are none of our business. */
function readGatekeeperObjects(file: string): GatekeeperObject[] {
  const fileText = readText(file);
  if (!/gatekeeper\.sh|constraints\.g|ConstraintTemplate|\0/i.test(fileText)) return [];
  const isGenerated = fileText.includes(GENERATED_HEADER.trim());
  return parseYaml(fileText, file)
    .filter(
      ({ value }) =>
        isObject(value) &&
        (/gatekeeper|^constraints\.g/i.test(`${value.apiVersion}`) ||
          /^(List|ConstraintTemplate)/.test(`${value.kind}`)),
    )
    .flatMap((document) => [...manifestsOf(document, file)])
    .map((manifest) => ({ ...manifest, fileText, isGenerated }));
}

function refuseMisspeltGroup(manifest: Manifest): void {
  const group = groupOf(manifest.object.apiVersion);
  const meant = meantName(group, [CONSTRAINT_GROUP, TEMPLATE_GROUP]);
  if (meant) throw errorAt(manifest, `Gatekeeper has no API group ${group}`, `Did you mean ${meant}?`);
}

/** What hooklab or konstraint generated from a source in this folder may be stale, so the source wins. */
function withoutGeneratedCopies(
  objects: GatekeeperObject[],
  implied: Constraint[],
): Record<"templates" | "written", GatekeeperObject[]> {
  const isTemplate = ({ object }: Manifest): boolean =>
    groupOf(object.apiVersion) === TEMPLATE_GROUP && object.kind === "ConstraintTemplate";
  const kindOf = (found: Manifest): string => (isTemplate(found) ? kindOfTemplate(found) : found.object.kind);
  const sourceKinds = [
    ...implied.flatMap(({ policy }) => [policy.kind, policy.kind + WARNINGS_SUFFIX]),
    ...objects.filter((found) => isTemplate(found) && !found.isGenerated).map(kindOf),
  ];
  const kept = objects.filter((found) => !(found.isGenerated && sourceKinds.includes(kindOf(found))));
  const isCopy = (template: Manifest): boolean =>
    implied.some(({ policy }) => policy.kind === kindOfTemplate(template));
  const copiedKinds = kept.filter(isTemplate).filter(isCopy).map(kindOfTemplate);
  const isKonstraints = ({ object }: Manifest): boolean =>
    copiedKinds.includes(object.kind) &&
    object.metadata?.name === object.kind.toLowerCase() &&
    !specOf(object).parameters;
  return {
    templates: kept.filter((found) => isTemplate(found) && !isCopy(found)),
    written: kept.filter(
      (found) => groupOf(found.object.apiVersion) === CONSTRAINT_GROUP && !isKonstraints(found),
    ),
  };
}

export function refuseSharedKinds(policies: readonly Policy[]): void {
  for (const policy of policies) {
    const first = policies.find(({ kind }) => kind === policy.kind);
    if (first === policy) continue;
    throw errorAt(
      policy,
      `the kind ${policy.kind} is also defined by ${first?.file}`,
      "Rename or remove one of them.",
    );
  }
}

function policyFor(manifest: Manifest, policies: Policy[]): Policy {
  const { kind } = manifest.object;
  const candidates = policies.filter((policy) => policy.kind === kind);
  refuseSharedKinds(candidates);
  if (candidates[0]) return candidates[0];
  throw errorAt(
    manifest,
    `no ConstraintTemplate or policy defines the kind ${kind}`,
    policies.length > 0
      ? `Correct the kind, or add its template to the folder. The kinds here are: ${policies.map((policy) => policy.kind).join(", ")}.`
      : "Add its template to the folder.",
  );
}
