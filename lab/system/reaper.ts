import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import { shellWord } from "./shell.js";

// No handler of ours runs after `kill -9`, but the kernel closes our pipes. A tiny shell holds the
// latest clean-up script and runs it when its input ends. `$nl` lets that script fit on one line.
const REAPER_SCRIPT = `trap '' INT TERM HUP; nl='
'; while IFS= read -r line; do script=$line; done; eval "$script"`;

const commands = new Set<{ line: string }>();
let reaperInput: Socket | undefined;

/**
 * Runs a command once this process has ended, however it ends. Later commands run first.
 * Returns a function that withdraws it.
 */
export function runAfterExit(words: string[]): () => void {
  const command = { line: words.map(shellWord).join(" ").replaceAll("\n", `'"$nl"'`) };
  commands.add(command);
  sendScript();
  return () => {
    if (commands.delete(command)) sendScript();
  };
}

function sendScript(): void {
  reaperInput ??= startReaper();
  const lines = [...commands].reverse().map(({ line }) => line);
  reaperInput.write(`${lines.join("; ")}\n`);
}

function startReaper(): Socket {
  const reaper = spawn("/bin/sh", ["-c", REAPER_SCRIPT, "hooklab-reaper"], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const input = reaper.stdin as Socket;
  input.on("error", () => {
    reaperInput = undefined;
  });
  reaper.unref();
  input.unref();
  return input;
}
