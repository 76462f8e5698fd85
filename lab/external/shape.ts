import { z } from "zod";
import { type Manifest, nameOf } from "../cluster/objects.js";
import { LabError } from "../system/errors.js";

/** The manifest's object in this shape, or an error that names the first field that does not fit. */
export function check<Shape>(schema: z.ZodType<Shape>, manifest: Manifest): Shape {
  const result = schema.safeParse(manifest.object, {
    error: ({ code, input }) => (code === "invalid_type" && input === undefined ? "missing" : undefined),
  });
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const subject = `${manifest.object.kind} ${nameOf(manifest.object)}`.trim();
  throw new LabError(
    `${placeOf(manifest)}: ${z.core.toDotPath(issue?.path ?? [])} of ${subject}: ${issue?.message}`,
    "Correct the field, as the apiserver would ask you to.",
  );
}

export function placeOf({ file, line }: Manifest): string {
  return `${file}:${line}`;
}
