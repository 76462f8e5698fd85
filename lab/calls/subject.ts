import { fieldsOf } from "../authoring/json.js";
import type { Call } from "../server/backend.js";
import type { CallEvent } from "../session/events.js";
import { asText } from "./redact.js";

export type Subject = Pick<CallEvent, "operation" | "resource" | "namespace" | "name" | "user" | "dryRun">;

/** Who asks to do what to which object. It reads only a few fields, whatever the size of the review. */
export function subjectOf({ hook, review }: Pick<Call, "hook" | "review">): Subject {
  const request = fieldsOf(review.request);
  switch (hook.kind) {
    case "authenticating":
      return { operation: "AUTHENTICATE" };
    case "authorizing": {
      const spec = fieldsOf(review.spec);
      const asked = fieldsOf(spec.resourceAttributes ?? spec.nonResourceAttributes);
      return {
        operation: asText(asked.verb),
        resource: resourceName(asked, asked.subresource) ?? present(asked.path),
        namespace: present(asked.namespace),
        name: present(asked.name),
        user: present(spec.user),
      };
    }
    case "converting": {
      const objects = request.objects as unknown[];
      const { namespace, name } = objects.length === 1 ? fieldsOf(fieldsOf(objects[0]).metadata) : {};
      return { operation: "CONVERT", resource: hook.crd, namespace: present(namespace), name: present(name) };
    }
    default: {
      const metadata = fieldsOf(fieldsOf(request.object).metadata);
      return {
        operation: asText(request.operation),
        resource: resourceName(request.resource, request.subResource),
        namespace: present(request.namespace),
        name: present(request.name) ?? present(metadata.name) ?? present(metadata.generateName),
        user: present(fieldsOf(request.userInfo).username),
        dryRun: request.dryRun === true,
      };
    }
  }
}

/** The text, unless it is empty or no text at all. */
export function present(value: unknown): string | undefined {
  return asText(value) || undefined;
}

function resourceName(groupAndResource: unknown, subresource: unknown): string | undefined {
  const { resource, group } = fieldsOf(groupAndResource);
  if (!present(resource)) return undefined;
  return `${resource}${present(group) ? `.${group}` : ""}${present(subresource) ? `/${subresource}` : ""}`;
}
