import jsonPatch, { type Operation } from "fast-json-patch";
import { copyJson, fieldsOf, isObject, type JsonObject } from "../authoring/json.js";
import { asText, parseJson, redactMember } from "./redact.js";
import { remember, rememberSecrets, scrubValue } from "./secrets.js";

/** The operations in a reply's `patch` field, if it holds a JSON array in either base64 alphabet. */
export function decodePatch(encoded: unknown): unknown[] | undefined {
  const decoded = parseJson(Buffer.from(asText(encoded), "base64").toString());
  // Go writes a list with nothing in it as null.
  if (decoded === null) return [];
  return Array.isArray(decoded) ? decoded : undefined;
}

export interface Patched<Target> {
  object: Target;
  problem?: string;
}

const BANNED_KEYS = /__proto__|prototype/g;

/** Applies a patch to a copy, as the apiserver would. It stops at the first operation that fails. */
export function applyPatch<Target>(object: Target, patch: readonly unknown[]): Patched<Target> {
  if (JSON.stringify(patch).search(BANNED_KEYS) < 0) return applyInOrder(object, patch);
  // The library refuses these keys, which are ordinary ones to Kubernetes, so they travel in disguise.
  const mark = crypto.randomUUID();
  const disguised = JSON.parse(JSON.stringify({ object, patch }).replace(BANNED_KEYS, `$&${mark}`));
  return JSON.parse(JSON.stringify(applyInOrder(disguised.object, disguised.patch)).replaceAll(mark, ""));
}

function applyInOrder<Target>(object: Target, patch: readonly unknown[]): Patched<Target> {
  let document = copyJson(object);
  for (const [index, step] of patch.entries()) {
    try {
      document = applyOperation(document, fromTheEnd(document, copyJson(step) as Operation));
    } catch (error) {
      const { op, path } = fieldsOf(step);
      const why = explainFailure(error as Error);
      return { object: document, problem: `operation ${index + 1} (${asText(op)} ${asText(path)}) ${why}` };
    }
  }
  return { object: document };
}

/** The patch without secrets. `patched` is the object after it, which shows what each value is part of. */
export function redactPatch(patch: readonly unknown[], patched: unknown): unknown[] {
  rememberSecrets(patched);
  const redacted = patch.map((step) => {
    if (!isObject(step) || !("value" in step)) return step;
    const keys = asText(step.path).split("/").slice(1).map(jsonPatch.unescapePathComponent);
    return { ...step, value: redactAt(keys, step.value, patched) };
  });
  return scrubValue(redacted);
}

function redactAt(keys: string[], value: unknown, root: unknown): unknown {
  const [first = ""] = keys;
  const isSecretData = fieldsOf(root).kind === "Secret" && (first === "data" || first === "stringData");
  if (isSecretData) return redactMember(first, value, remember, fieldsOf(root));
  if (keys.at(-2) === "labels") return value;
  const parent = keys
    .slice(0, -1)
    .reduce((node, key) => (node as Record<string, unknown> | undefined)?.[key], root);
  return redactMember(keys.at(-1) ?? "", value, remember, fieldsOf(parent));
}

/** The apiserver counts a negative index from the end of the array. */
function fromTheEnd(document: unknown, operation: Operation): Operation {
  if (!/\/-\d/.test(operation?.path)) return operation;
  const keys = operation.path.split("/");
  let node = document;
  for (let at = 1; at < keys.length; at++) {
    const key = keys[at] ?? "";
    if (Array.isArray(node) && /^-\d+$/.test(key)) {
      const isInsertion = at === keys.length - 1 && /^(add|copy|move)$/.test(operation.op);
      keys[at] = String(node.length + Number(key) + Number(isInsertion));
    }
    node = (node as JsonObject | undefined)?.[jsonPatch.unescapePathComponent(keys[at] ?? "")];
  }
  return { ...operation, path: keys.join("/") };
}

function applyOperation<Target>(document: Target, operation: Operation): Target {
  try {
    return jsonPatch.applyOperation(document, operation, true).newDocument;
  } catch (error) {
    // The apiserver lets `replace` add a missing key, though not a missing item.
    if (operation?.op === "replace" && !/\/(\d+|-)$/.test(operation.path))
      return applyOperation(document, { ...operation, op: "add" });
    throw error;
  }
}

/** The library's own messages quote the whole document, secrets included. */
function explainFailure({ name }: Error): string {
  if (name === "TEST_OPERATION_FAILED") return "tests for a value that is not there";
  if (name === "OPERATION_PATH_CANNOT_ADD") return "adds below a parent that does not exist";
  if (name === "OPERATION_OP_INVALID") return "is not a JSON Patch operation";
  if (name === "OPERATION_VALUE_REQUIRED") return "has no value";
  return /ARRAY_INDEX|OUT_OF_BOUNDS/.test(name)
    ? "names an index that the array lacks"
    : "names a path that does not exist";
}
