import { redactObject, scrub } from "../calls/secrets.js";
import type { KubeObject } from "../cluster/objects.js";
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
  const { metadata: { managedFields, ...metadata } = {} } = (object ?? {}) as Partial<KubeObject>;
  return managedFields ? { ...(object as KubeObject), metadata } : object;
}
