import type { ErrorEvent } from "../../../session/events.js";
import { type Kept, useNewest } from "../link/store.js";

/** The error that keeps the last save from taking effect, if there is one. */
export function useBlocker(): Kept<"blocked"> | undefined {
  const blocker = useNewest("blocked");
  const reload = useNewest("reload");
  const examples = useNewest("examples");
  const course = useNewest("course");
  // The course moves on to another exercise's code without a save.
  if (course && !blocker?.file?.includes(`/${course.current}/`)) return undefined;
  // A mended setup.yaml reloads no code, but the examples are tried again.
  const mended = blocker?.during === "load" ? reload : examples;
  return blocker && blocker.order > (mended?.order ?? 0) ? blocker : undefined;
}

/** With the file's folder, since every policy has a src.rego. */
export function placeOf({ file, line, column }: Pick<ErrorEvent, "file" | "line" | "column">): string {
  const name = file?.split("/").slice(-2).join("/");
  return name ? [name, line, column].filter((part) => part !== undefined).join(":") : "";
}
