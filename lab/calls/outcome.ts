import type { HookKind } from "../authoring/hook-spec.js";
import { fieldsOf } from "../authoring/json.js";
import { REJECTION_ANNOTATION } from "../authoring/replies.js";
import type { CallEvent } from "../session/events.js";
import { present } from "./subject.js";

export type Outcome = Pick<CallEvent, "decision" | "message" | "warnings" | "user">;

/** What a reply says, taken at its word. */
export function outcomeOf(kind: HookKind, body: unknown, isPatched: boolean): Outcome {
  const review = fieldsOf(body);
  const status = fieldsOf(review.status);
  const response = fieldsOf(review.response);
  switch (kind) {
    case "authenticating": {
      if (status.authenticated === true) {
        return { decision: "authenticated", user: present(fieldsOf(status.user).username) };
      }
      if (present(status.error)) return { decision: "failed", message: present(status.error) };
      const reason = fieldsOf(fieldsOf(review.metadata).annotations)[REJECTION_ANNOTATION];
      return { decision: "rejected", message: present(reason) };
    }
    case "authorizing": {
      const message = present(status.reason) ?? present(status.evaluationError);
      if (status.allowed === true) return { decision: "allowed", message };
      return { decision: status.denied === true ? "denied" : "no-opinion", message };
    }
    case "converting": {
      const result = fieldsOf(response.result);
      return {
        decision: result.status === "Success" ? "converted" : "failed",
        message: present(result.message),
      };
    }
    default: {
      const texts = Array.isArray(response.warnings) ? response.warnings.filter(present) : [];
      const warnings = texts.length > 0 ? texts : undefined;
      if (response.allowed === true) return { decision: isPatched ? "patched" : "allowed", warnings };
      const { message, reason } = fieldsOf(response.status);
      return { decision: "denied", message: present(message) ?? present(reason), warnings };
    }
  }
}
