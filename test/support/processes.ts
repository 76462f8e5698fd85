import { execaSync } from "execa";

function processTable() {
  return execaSync("ps", ["-A", "-o", "pid=,ppid=,stat=,args="])
    .stdout.split("\n")
    .map((line) => /^\s*(\d+)\s+(\d+)\s+(\S+)\s+(.*)/.exec(line) ?? [])
    .filter(([, pid, , state]) => pid && !state.startsWith("Z"))
    .map(([, pid, parent, , command]) => ({ pid: Number(pid), parent: Number(parent), command }));
}

/** Every live process below this one. */
export function descendantsOf(root: number) {
  const table = processTable();
  const below = (pid: number) =>
    table.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...below(child.pid)]);
  return below(root);
}

/** Those of these processes that still run. */
export function stillRunning(processes: { pid: number }[]) {
  return processTable().filter(({ pid }) => processes.some((known) => known.pid === pid));
}
