import { devNull } from "node:os";
import type { LoadProblem } from "../runner/protocol.js";
import { mergeSaves, type NoticedSave } from "../runner/watch.js";
import type { BackendFactory } from "../server/backend.js";
import { now } from "../system/clock.js";
import { LabError } from "../system/errors.js";
import { createScratchDirectory } from "../system/scratch-directory.js";
import { provideCertificate } from "./certificates.js";
import { ConfigFiles, type ConfigSources } from "./config-files.js";
import { followSaves } from "./follow.js";
import { programFiles } from "./program-files.js";
import { Supervisor } from "./supervisor.js";

export interface ExecOptions extends ConfigSources {
  /** Run by `/bin/sh` in the working folder. */
  command: string;
  port?: number;
  certDir?: string;
  plain?: boolean;
  /** Globs, files or folders. */
  watch?: string[];
}

/** Runs a webhook server in any language behind the lab's listener, and restarts it on save. */
export function execBackend(options: ExecOptions): BackendFactory {
  return async (context) => {
    const files = await ConfigFiles.open(options, context.emit);
    const scratch = createScratchDirectory();
    const certificate = await provideCertificate(options.certDir ?? scratch.path);
    // Without a lab's cluster, the program must still not fall back on the user's own.
    const KUBECONFIG = context.kubeconfig ?? devNull;
    // Go leaves its build folder behind when it is stopped while it compiles.
    const env = { ...certificate, KUBECONFIG, GOTMPDIR: process.env.GOTMPDIR ?? scratch.path };
    const supervisor = new Supervisor({ ...options, env }, context);
    const complain = (problem: LoadProblem): void =>
      context.emit({ event: "error", during: "load", fix: "Calls fail until a save fixes it.", ...problem });

    let unserved: NoticedSave | undefined;
    let version = 1;
    const reload = async (save: NoticedSave, restarts: boolean): Promise<void> => {
      if (restarts) {
        unserved = mergeSaves(unserved, save);
        const outcome = await supervisor.restart();
        if (outcome) return outcome === "superseded" ? undefined : complain(outcome);
      } else if (unserved) return;
      context.reloaded({ ...(unserved ?? save), version: ++version, loadedAt: now() });
      unserved = undefined;
    };

    // A controller reads its kubeconfig, and calls the apiserver, as it starts.
    await context.cluster;
    const watcher = await followSaves(files, context, reload, programFiles(options.watch));
    const close = async (): Promise<void> => {
      await Promise.all([watcher?.close(), supervisor.close()]);
      scratch.remove();
    };
    const outcome = await supervisor.restart();
    if (outcome && outcome !== "superseded") {
      if (!context.watch) {
        await close();
        throw new LabError(outcome.message, outcome.fix);
      }
      // So that a save of the configuration alone is not announced as the cure.
      unserved ??= { files: [], savedAt: now(), noticedAt: now() };
      complain(outcome);
    }
    return files.toBackend({
      call: async (call) => ({ ...(await supervisor.call(call, files.programPath(call.hook))), version }),
      close,
    });
  };
}
