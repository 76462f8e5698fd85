import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { runAfterExit } from "./reaper.js";

export interface OwnedProcess {
  child: ChildProcess;
  /** Settles when the process is gone, with words such as `exited with status 1`. Never rejects. */
  ended: Promise<string>;
  /** Signals the whole process group (SIGKILL by default) and waits for the process to end. */
  stop(signal?: NodeJS.Signals): Promise<void>;
}

/** Starts a long-lived child in its own process group. The group cannot outlive the child or this process. */
export function spawnOwned(command: string, args: string[], options: SpawnOptions = {}): OwnedProcess {
  const child = spawn(command, args, { ...options, detached: true });
  const { pid } = child;
  const withdraw = pid === undefined ? undefined : runAfterExit(["kill", "-s", "KILL", "--", `-${pid}`]);
  let running = pid !== undefined;

  const signalGroup = (signal: NodeJS.Signals): void => {
    try {
      if (running && pid !== undefined) process.kill(-pid, signal);
    } catch {
      // The group is already empty.
    }
  };
  const ended = new Promise<string>((resolve) => {
    child.on("error", (error) => pid === undefined && resolve(`could not start (${error.message})`));
    child.once("exit", (status, signal) => {
      signalGroup("SIGKILL");
      running = false;
      withdraw?.();
      resolve(signal ? `was killed by ${signal}` : `exited with status ${status}`);
    });
  });
  return {
    child,
    ended,
    async stop(signal = "SIGKILL") {
      signalGroup(signal);
      await ended;
    },
  };
}
