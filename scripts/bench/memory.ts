import { execa } from "execa";

/** The resident memory of a process and its children. */
export async function residentMiB(pid: number | undefined): Promise<number> {
  const { stdout } = await execa("ps", ["-A", "-o", "pid=,ppid=,rss="]);
  const rows = stdout.split("\n").map((line) => line.trim().split(/\s+/).map(Number));
  return rows.reduce(
    (sum, [own, parent, kib = 0]) => (own === pid || parent === pid ? sum + kib / 1024 : sum),
    0,
  );
}
