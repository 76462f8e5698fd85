import { join } from "node:path";
import { askLab, dialLab } from "../control/client.js";
import type { CheckResult } from "./events.js";
import type { CourseFolder } from "./folder.js";

/** Checks on the course that is running in the folder, or else on a lab that is started for the purpose. */
export async function checkExercise(folder: CourseFolder, name: string): Promise<CheckResult> {
  if (await isRunning(folder)) return askLab("courseCheck", { name }, { directory: folder.path });
  const session = await (await import("./session.js")).Session.start(folder, { port: 0 });
  return session.check(name).finally(() => session.lab.close());
}

/** A running course shows the hint too. Gives all hints so far. */
export async function revealHint(folder: CourseFolder, name: string): Promise<string[]> {
  return (await isRunning(folder))
    ? askLab("courseHint", { name }, { directory: folder.path })
    : folder.hint(name);
}

/** A running course also puts the exercise's cluster back. Gives the backup, if there was work to keep. */
export async function resetExercise(folder: CourseFolder, name: string): Promise<string | undefined> {
  if (!(await isRunning(folder))) return folder.reset(name);
  return (await askLab("courseReset", { name }, { directory: folder.path })).backup;
}

async function isRunning({ path }: CourseFolder): Promise<boolean> {
  return Boolean((await dialLab(join(path, ".hooklab")))?.destroy());
}
