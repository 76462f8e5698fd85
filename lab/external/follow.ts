import { type NoticedSave, SaveWatcher } from "../runner/watch.js";
import type { BackendContext } from "../server/backend.js";
import { describeError } from "../system/errors.js";
import type { ConfigFiles } from "./config-files.js";
import type { ProgramFiles } from "./program-files.js";

/** Reads the configuration again when it is saved, and says for each save whether it touched the program. */
export async function followSaves(
  config: ConfigFiles,
  context: BackendContext,
  reload: (save: NoticedSave, touchesProgram: boolean) => Promise<void> | void,
  program?: ProgramFiles,
): Promise<SaveWatcher | undefined> {
  if (!context.watch) return undefined;
  const onSave = async (save: NoticedSave): Promise<void> => {
    const touchesProgram = save.files.some((file) => program?.holds(file));
    try {
      if (save.files.some((file) => config.holds(file))) await config.read();
    } catch (error) {
      context.emit({ event: "error", during: "load", ...describeError(error) });
      if (!touchesProgram) return;
    }
    await reload(save, touchesProgram);
  };
  const watcher = new SaveWatcher(onSave, (error) =>
    context.emit({ event: "error", during: "lab", ...describeError(error) }),
  );
  await watcher.follow({
    files: config.watched.files,
    folders: [...config.watched.folders, ...(program?.folders ?? [])],
    filter: (file) => config.holds(file) || (program?.holds(file) ?? false),
    enters: program?.enters,
  });
  return watcher;
}
