import type { Constraint, Policy, RegoModule } from "../model.js";
import { withDefaults } from "../schema.js";
import { bind, CONSTRAINT_GROUP } from "./constraints.js";
import { readMetadata } from "./metadata.js";
import { dependencyFinder, folderName, isSourceFile, type RegoPackage } from "./packages.js";
import { findRules, segmentsOf } from "./rego-text.js";
import { expectsCombinedInput, findInputShape, findInventoryKinds } from "./usage.js";

const POLICY_RULE = /^(?:deny|violation|warn)(?:_[a-zA-Z0-9]+)*$/;

/** For each package that has `deny`, `violation` or `warn` rules, the constraint that its METADATA implies. */
export function readRegoPolicies(packages: readonly RegoPackage[]): Constraint[] {
  const modulesOf = dependencyFinder(packages);
  return packages.flatMap((found) => readPolicy(found, modulesOf) ?? []);
}

function readPolicy(
  found: RegoPackage,
  modulesOf: (entry: RegoPackage) => RegoModule[],
): Constraint | undefined {
  const path = segmentsOf(found.name);
  const rules = [...new Set(found.modules.flatMap(({ text }) => findRules(text)))];
  const source = found.modules.find(({ file }) => isSourceFile(file));
  const main = source ?? found.modules[0];
  if (!main || path[0] === "lib" || !rules.some((rule) => POLICY_RULE.test(rule))) return undefined;

  const { title, description, custom } = [main, ...found.modules].map(readMetadata).find(Boolean) ?? {};
  const { matchers, parameters, enforcement, labels, annotations, skipTemplate, skipConstraint } =
    custom ?? {};
  const name = source ? folderName(source.file) : path.join(".");
  const modules = modulesOf(found);
  const text = found.modules.map((module) => module.text).join("\n");
  const policy: Policy = {
    file: main.file,
    line: 1,
    name,
    kind: name.replace(/(?:^|[^a-zA-Z0-9]+)(.?)/g, (_, first: string) => first.toUpperCase()),
    title,
    description,
    package: found.name,
    rules: rules.filter((rule) => POLICY_RULE.test(rule)),
    hasExceptions: rules.includes("exception"),
    source: text,
    modules,
    // A review would look like one of the files that such a rule walks through.
    input: findInputShape(expectsCombinedInput(text) ? found.modules : modules),
    parameters: parameters ? { type: "object", properties: parameters } : undefined,
    inventoryKinds: findInventoryKinds(modules),
    skipTemplate,
  };
  const object = {
    apiVersion: `${CONSTRAINT_GROUP}/v1beta1`,
    kind: policy.kind,
    metadata: { name, labels, annotations },
    spec: {
      enforcementAction: enforcement ?? "deny",
      match: matchers,
      parameters: parameters ? withDefaults({}, policy.parameters) : undefined,
    },
  };
  const constraint = bind(object, policy, { file: main.file, line: 1 });
  if (skipConstraint) constraint.notGenerated = "skipConstraint";
  else if (unsetParameters(constraint).length > 0) constraint.notGenerated = "parameters";
  return constraint;
}

export function unsetParameters({ policy, parameters }: Constraint): string[] {
  return Object.keys(policy.parameters?.properties ?? {}).filter((name) => parameters[name] === undefined);
}
