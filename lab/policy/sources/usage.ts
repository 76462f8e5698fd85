import type { InputShape, RegoModule } from "../model.js";
import { codeOf, withoutComments } from "./rego-text.js";

/** Matches `input.NAME`, `input["NAME"]` and a call such as `object.get(input, "NAME", …)`. */
const inputField = (name: string): RegExp =>
  new RegExp(String.raw`(?<![\w.])input(?:\.|\["|,\s*\[?\s*")(?:${name})\b`);

const REVIEW = inputField("review");
const REQUEST = inputField("request");
const OBJECT_FIELD = inputField(String.raw`(?!(?:review|request|parameters)\b)\w+`);

// As in `walk(input)` or `pod := input`. A call that goes on to name a field is not meant.
const WHOLE_INPUT = /(?<![\w.])(?<!with\s+)input\b(?!\.|\["|,\s*\[?\s*")/;

export function codeWithStrings(modules: readonly RegoModule[]): string {
  return modules.map(({ text }) => withoutComments(text)).join("\n");
}

/** Tells a Gatekeeper policy from a conftest one by what it reads. One that reads both gets both. */
export function findInputShape(modules: readonly RegoModule[]): InputShape {
  const code = codeWithStrings(modules);
  const review = REVIEW.test(code) || /\.review\.object\b/.test(code);
  const request = REQUEST.test(code);
  // A lib that serves both tools falls back on the whole input, but a module that knows no review means the object.
  const takesWholeObject = modules.some(
    ({ text }) => WHOLE_INPUT.test(codeOf(text)) && !/\b(?:review|request)\b/.test(withoutComments(text)),
  );
  return { review, request, object: !(review || request) || OBJECT_FIELD.test(code) || takesWholeObject };
}

/** Whether code walks through `input` as through the list of files that `conftest test --combine` gives. */
export function expectsCombinedInput(text: string): boolean {
  return /(?<![\w.])input\[(?:_\]|\w+\]\.contents\b)|\bsome\s+\w+\s+in\s+input\b(?![.[])/.test(codeOf(text));
}

const INVENTORY = /(?<![\w.])data(?:\.inventory\b|\["inventory"\])((?:\.\w+|\[[^[\]\n]*\])*)/g;

/** The kinds named in `data.inventory.namespace[ns][version][KIND]` and `.cluster[version][KIND]`. */
export function findInventoryKinds(modules: readonly RegoModule[]): string[] {
  const kinds = [...codeWithStrings(modules).matchAll(INVENTORY)].map(([, path = ""]) => {
    const steps = [...path.matchAll(/\.(\w+)|\["([^"]*)"\]|\[[^\]]*\]/g)].map(
      ([, word, text]) => word ?? text,
    );
    return (steps[0] === "cluster" ? steps[2] : steps[0] === "namespace" ? steps[3] : undefined) ?? "*";
  });
  return [...new Set(kinds)];
}
