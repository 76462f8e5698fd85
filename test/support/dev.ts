import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync } from "node:fs";
import { createInterface } from "node:readline";
import { packageFile } from "../../lab/system/package-files.js";
import { runAfterExit } from "../../lab/system/reaper.js";
import { CLI, folderWith, hooklab } from "./cli.js";

/** A scratch copy of one of the examples under build/. */
export function copyOfExample(name: string) {
  const folder = folderWith();
  cpSync(packageFile("build", name), folder, { recursive: true });
  return folder;
}

/** Starts `hooklab dev --json --port 0` in a folder, without waiting for it. */
export function spawnDev(cwd: string, args: string[] = [], env: NodeJS.ProcessEnv = {}, command = "dev") {
  const child = spawn(process.execPath, [CLI, command, "--json", "--port", "0", ...args], {
    cwd,
    env: { ...process.env, ...env },
  });
  const withdraw = runAfterExit(["kill", "-s", "KILL", String(child.pid)]);
  const events = [];
  const waiting = new Set<() => void>();
  let stderr = "";
  let isOver = false;
  const ending = () => child.signalCode ?? `status ${child.exitCode}`;
  const wake = () => {
    for (const check of waiting) check();
  };
  child.stderr.on("data", (chunk) => {
    stderr += chunk;
  });
  createInterface({ input: child.stdout }).on("line", (line) => {
    events.push(JSON.parse(line));
    wake();
  });
  const exited = once(child, "close").then(([status]) => {
    isOver = true;
    withdraw();
    wake();
    return status;
  });

  /** The first event of this name, from index `from` on, that passes `test`. */
  const waitFor = (name: string, test = (_event) => true, from = 0) =>
    new Promise<(typeof events)[number]>((resolve, reject) => {
      const check = () => {
        const found = events.slice(from).find((event) => event.event === name && test(event));
        if (found) resolve(found);
        else if (isOver) reject(new Error(`dev ended (${ending()}) before a "${name}" event:\n${stderr}`));
        if (found || isOver) waiting.delete(check);
      };
      waiting.add(check);
      check();
    });

  return {
    cwd,
    child,
    events,
    exited,
    waitFor,
    stderr: () => stderr,
    /** Does something, and gives the first matching event that follows. */
    async after(action: () => unknown, name: string, test?: (event) => boolean) {
      const from = events.length;
      await action();
      return waitFor(name, test, from);
    },
    run: (args: string[], input?: string) => hooklab(args, { cwd, env, input: input ?? "" }),
    kubectl: (args: string[], input?: string) =>
      hooklab(["kubectl", ...args], { cwd, env, input: input ?? "" }),
    async stop() {
      child.kill("SIGINT");
      return exited;
    },
  };
}

/** As `spawnDev`, but resolves at the `ready` event. */
export async function startDev(
  cwd: string,
  args: string[] = [],
  env: NodeJS.ProcessEnv = {},
  command = "dev",
) {
  const dev = spawnDev(cwd, args, env, command);
  return { ...dev, ready: await dev.waitFor("ready") };
}
