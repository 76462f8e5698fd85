import { createInterface } from "node:readline";
import { LabError } from "../system/errors.js";
import { spawnOwned } from "../system/owned-process.js";

export interface ComponentOptions {
  name: string;
  binary: string;
  flags: string[];
  directory: string;
  onLogLine?(line: string): void;
  /** Called when it ends without having been stopped. */
  onCrash(error: LabError): void;
}

export interface Component {
  stop(): Promise<void>;
}

const KEPT_LOG_LINES = 4;
const LOG_LINE_LENGTH = 400;

/** Runs one program of the control plane, keeping its last words for when it dies. */
export function startComponent({
  name,
  binary,
  flags,
  directory,
  onLogLine,
  onCrash,
}: ComponentOptions): Component {
  // The user's environment stays out: ETCD_* would override flags, and a proxy would take the webhook calls.
  const owned = spawnOwned(binary, flags, {
    cwd: directory,
    env: { GOGC: "400", PATH: process.env.PATH },
    stdio: ["ignore", "ignore", "pipe"],
  });
  let lastLines: string[] = [];
  let stopped = false;
  if (owned.child.stderr) {
    createInterface({ input: owned.child.stderr }).on("line", (line) => {
      // Info and warning lines, and a Go stack, would crowd out the cause.
      if (!/^[IW]\d{4} | [INW] \| |^\s|^$|^raft|^\{"level":"(info|warn)"/.test(line)) {
        lastLines = [...lastLines.slice(1 - KEPT_LOG_LINES), line.slice(0, LOG_LINE_LENGTH)];
      }
      onLogLine?.(line);
    });
  }
  const logEnded = new Promise((resolve) => owned.child.once("close", resolve));
  void Promise.all([owned.ended, logEnded]).then(([how]) => {
    if (stopped) return;
    const lastWords = how.includes("SIGKILL") ? [] : lastLines;
    onCrash(
      new LabError(
        [`${name} ${how}.`, ...lastWords].join("\n"),
        `Start the lab again. If this repeats, check that ${binary} runs on this machine.`,
      ),
    );
  });
  return {
    // SIGKILL, because the data is disposable and SIGTERM waits a minute for an open watch.
    stop() {
      stopped = true;
      return owned.stop();
    },
  };
}
