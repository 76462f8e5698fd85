import type { KubeObject } from "../cluster/objects.js";
import { errorAt } from "../manifests/limits.js";
import { inputExpression, ruleExpression } from "./engine/driver.js";
import { type Constraint, isWarningRule, type Policy, type PolicySet, type RegoModule } from "./model.js";
import { specOf } from "./sources/constraints.js";
import { refuseSharedKinds, WARNINGS_SUFFIX } from "./sources/load.js";
import { METADATA_BLOCK } from "./sources/metadata.js";
import {
  codeOf,
  findDataPaths,
  findPackage,
  importKeywords,
  moveUnder,
  segmentsOf,
  tabsToSpaces,
  usesTemplateStrings,
} from "./sources/rego-text.js";
import { TEMPLATE_GROUP, TITLE_ANNOTATION } from "./sources/templates.js";

export interface GenerateOptions {
  /** Makes every Constraint `dryrun`, for a first roll-out. */
  dryrun?: boolean;
  /** Also writes Constraints whose parameters have no value yet. */
  partialConstraints?: boolean;
}

export interface Generated {
  templates: KubeObject[];
  constraints: KubeObject[];
  notices: string[];
}

/** A template holds one `violation` rule, so a policy with both `deny` and `warn` rules becomes two. */
interface Part {
  kind: string;
  rules: string[];
  warns: boolean;
}

/** Gatekeeper's objects for a policy folder. The same sources give the same objects in the same order. */
export function generate(set: PolicySet, options: GenerateOptions = {}): Generated {
  const policies = set.policies.filter((policy) => !policy.skipTemplate);
  refuseSharedKinds(policies.flatMap((policy) => partsOf(policy).map(({ kind }) => ({ ...policy, kind }))));
  const wanted = set.constraints.filter(
    ({ policy, notGenerated }) => !policy.skipTemplate && notGenerated !== "skipConstraint",
  );
  const incomplete = options.partialConstraints ? [] : wanted.filter(({ notGenerated }) => notGenerated);
  const sorted = (objects: KubeObject[]): KubeObject[] => {
    const key = ({ kind, metadata }: KubeObject): string => `${kind} ${metadata?.name}`;
    return objects.sort((a, b) => (key(a) < key(b) ? -1 : 1));
  };
  return {
    templates: sorted(
      policies.flatMap(
        (policy) => policy.template ?? partsOf(policy).map((part) => toTemplate(policy, part)),
      ),
    ),
    constraints: sorted(
      wanted
        .filter((constraint) => !incomplete.includes(constraint))
        .flatMap((constraint) =>
          partsOf(constraint.policy).map((part) => toConstraint(constraint, part, options)),
        ),
    ),
    notices: incomplete.map(
      ({ name }) =>
        `${name}: no Constraint is written, as a parameter has no value. --partial-constraints writes it.`,
    ),
  };
}

function partsOf({ kind, rules }: Policy): Part[] {
  const warnings = rules.filter(isWarningRule);
  const denials = rules.filter((rule) => !isWarningRule(rule));
  return [
    { kind, rules: denials, warns: false },
    { kind: denials.length > 0 ? kind + WARNINGS_SUFFIX : kind, rules: warnings, warns: true },
  ].filter((part) => part.rules.length > 0);
}

function toConstraint(
  { object, name }: Constraint,
  { kind, warns }: Part,
  { dryrun }: GenerateOptions,
): KubeObject {
  const spec = { ...specOf(object) };
  const level = spec.enforcementAction ?? "deny";
  spec.enforcementAction = dryrun ? "dryrun" : warns && level === "deny" ? "warn" : level;
  if (dryrun) delete spec.scopedEnforcementActions;
  const validName = name
    .toLowerCase()
    .replace(/[^a-z0-9.-]+/g, "-")
    .replace(/^[.-]+|[.-]+$/g, "");
  return { apiVersion: object.apiVersion, kind, metadata: { ...object.metadata, name: validName }, spec };
}

function toTemplate(policy: Policy, part: Part): KubeObject {
  const { title, description, parameters } = policy;
  if (!/^[A-Z][A-Za-z0-9]{0,62}$/.test(part.kind)) {
    throw errorAt(
      policy,
      `"${part.kind}" cannot be a Kubernetes kind`,
      "Give the policy a short name that starts with a letter.",
    );
  }
  const [rego, ...libs] = regoOf(policy, part);
  return {
    apiVersion: `${TEMPLATE_GROUP}/v1`,
    kind: "ConstraintTemplate",
    metadata: {
      name: part.kind.toLowerCase(),
      annotations:
        title || description
          ? ({ [TITLE_ANNOTATION]: title, description: description?.trim() } as Record<string, string>)
          : undefined,
    },
    spec: {
      crd: {
        spec: { names: { kind: part.kind }, validation: parameters && { openAPIV3Schema: parameters } },
      },
      targets: [{ target: "admission.k8s.gatekeeper.sh", rego, libs: libs.length > 0 ? libs : undefined }],
    },
  };
}

// Reads a rule's value as `messagesOf` in the engine does, so that a rule that is no set counts in Gatekeeper too.
const WRAPPER_FUNCTIONS = `is_list(value) {
  {"array", "set"}[type_name(value)]
}

results_of(value, rule) = value {
  is_list(value)
} else = [sprintf("the rule \`%s\` is true", [rule]) | value] {
  is_boolean(value)
} else = array.concat(keys, nested) {
  is_object(value)
  not value.msg
  keys := [key | entry := value[key]; entry != false; not is_list(entry)]
  nested := [item | entry := value[_]; is_list(entry); item := entry[_]]
} else = [value] {
  true
}

message_of(result) = result {
  is_string(result)
} else = result.msg {
  is_string(result.msg)
} else = json.marshal(result) {
  true
}
`;

/** The template's own module, then its libs. */
function regoOf(policy: Policy, { rules }: Part): string[] {
  const texts = policy.modules.map(forGatekeeper);
  const roots = texts.map((text) => segmentsOf(findPackage(text)?.name ?? "")[0] ?? "");
  const foreignRoots = roots.filter((root) => root !== "lib");
  for (const module of policy.modules) {
    const outside = findDataPaths(module.text).find(
      ([root = ""]) => root !== "inventory" && !roots.includes(root),
    );
    if (outside)
      throw errorAt(
        module,
        `Gatekeeper has no data.${outside.join(".")}`,
        "Pass those values as parameters.",
      );
  }
  const { input, hasExceptions } = policy;
  const refersToItself = findDataPaths(texts.join("\n")).some(([root]) => root === foreignRoots[0]);
  const isReady = rules.join() === "violation" && !input.object && !input.request && !hasExceptions;
  if (isReady && foreignRoots.length === 1 && !refersToItself) return texts;

  // Gatekeeper runs one `violation` rule on a review, and takes other modules only under `lib`.
  const scope = `with input as ${inputExpression(policy, "review", "review.object", "parameters")}`;
  const wrapper = [
    `package ${policy.kind.toLowerCase()}_template\n`,
    ...rules.map(
      (rule) =>
        `violation[{"msg": message_of(result)}] {\n  review := input.review\n  parameters := object.get(input, "parameters", {})\n` +
        `  found := ${ruleExpression(policy, `data.lib.source.${policy.package}`, rule)} ${scope}\n  result := results_of(found[_], "${rule}")[_]\n}\n`,
    ),
    WRAPPER_FUNCTIONS,
  ];
  return [wrapper.join("\n"), ...texts.map((text) => moveUnder(text, "lib.source", foreignRoots))];
}

/** Gatekeeper reads `rego` and `libs` as v0, and allows no import but `data.lib` and `future.keywords`. */
function forGatekeeper(module: RegoModule): string {
  if (usesTemplateStrings(module.text))
    throw errorAt(module, 'a template cannot hold $"…" strings', "Use sprintf.");
  if (/\bimport\s+(?:input|data\.inventory)\b/.test(codeOf(module.text))) {
    throw errorAt(
      module,
      "Gatekeeper refuses imports of `input` and `data.inventory`",
      "Assign it to a rule instead.",
    );
  }
  const bare = module.text.replace(METADATA_BLOCK, "").replace(/^import rego\.v1\s*\n/m, "");
  return `${importKeywords(tabsToSpaces(bare), "\n").trim()}\n`;
}
