import type { ErrorEvent } from "../../../session/events.js";
import { type Kept, useEvents, useNewest } from "../link/store.js";

/** The error that keeps the last save from taking effect, if there is one. */
export function useBlocker(): Kept<"blocked"> | undefined {
  const blockers = useEvents("blocked");
  const reloads = useEvents("reload");
  const examples = useNewest("examples");
  const course = useNewest("course");
  return blockers.findLast(({ during, backend, file, order }) => {
    // The course moves on to another exercise's code without a save.
    if (course && !file?.includes(`/${course.current}/`)) return false;
    // A mended setup.yaml reloads no code, but the examples are tried again.
    const mended = during === "load" ? reloads.findLast((reload) => reload.backend === backend) : examples;
    return order > (mended?.order ?? 0);
  });
}

/** With the file's folder, since every policy has a src.rego. */
export function placeOf({ file, line, column }: Pick<ErrorEvent, "file" | "line" | "column">): string {
  const name = file?.split("/").slice(-2).join("/");
  return name ? [name, line, column].filter((part) => part !== undefined).join(":") : "";
}
