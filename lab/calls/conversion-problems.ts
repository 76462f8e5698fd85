import { fieldsOf, isObject, type JsonObject, shown } from "../authoring/json.js";
import type { Problem } from "../system/errors.js";
import { findMetadataProblem } from "./metadata-problems.js";

export function* conversionProblems(request: JsonObject, response: JsonObject): Generator<Problem> {
  if (!isObject(response.result)) {
    yield { message: "the reply has no response.result", fix: 'Send result: { status: "Success" }.' };
  }
  const { status, message } = fieldsOf(response.result);
  if (isObject(response.result) && status !== "Success" && !message) {
    yield {
      message: `response.result.status is ${shown(status)}`,
      fix: 'Send "Success", or "Failure" with a message.',
    };
  }
  if (status !== "Success") return;
  const sent = request.objects as JsonObject[];
  const converted = Array.isArray(response.convertedObjects) ? response.convertedObjects.map(fieldsOf) : [];
  if (converted.length !== sent.length) {
    yield {
      message: `${converted.length} objects came back for ${sent.length}`,
      fix: "Return each object, in order.",
    };
    return;
  }
  for (const [index, object] of converted.entries()) {
    const original = fieldsOf(sent[index]);
    const fixed = [
      ["apiVersion", object.apiVersion, request.desiredAPIVersion],
      ["kind", object.kind, original.kind],
      ...["name", "namespace", "uid"].map((field) => [
        `metadata.${field}`,
        fieldsOf(object.metadata)[field],
        fieldsOf(original.metadata)[field],
      ]),
    ];
    const [field, got, wanted] = fixed.find(([, got, wanted]) => (got ?? "") !== (wanted ?? "")) ?? [];
    if (field !== undefined) {
      return yield {
        message: `converted object ${index + 1} has ${field} ${shown(got)}`,
        fix: `It must be ${shown(wanted)}.`,
      };
    }
    const invalid = findMetadataProblem(object.metadata, original.metadata);
    if (invalid) {
      return yield {
        message: `converted object ${index + 1} has invalid metadata: ${invalid}`,
        fix: "Labels and annotations follow the same rules as on any object. Write a number or an object as text.",
      };
    }
  }
}
