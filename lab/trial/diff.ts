import { redactObject, scrub } from "../calls/secrets.js";
import { formatYaml } from "../manifests/yaml.js";

const CONTEXT_LINES = 3;

/** A unified diff of two objects as YAML, with secrets redacted. Empty when they read the same. */
export async function diffObjects(before: unknown, after: unknown): Promise<string> {
  const { structuredPatch } = await import("diff");
  const [old = "", changed = ""] = [before, after].map((object) =>
    scrub(formatYaml([withoutBookkeeping(redactObject(object))])),
  );
  const { hunks } = structuredPatch("", "", old, changed, undefined, undefined, { context: CONTEXT_LINES });
  return hunks.map(({ lines }) => lines.join("\n")).join("\n ...\n");
}

function withoutBookkeeping(object: unknown): unknown {
  const { metadata } = (object ?? {}) as { metadata?: object };
  return metadata
    ? JSON.parse(
        JSON.stringify({ ...(object as object), metadata: { ...metadata, managedFields: undefined } }),
      )
    : object;
}
