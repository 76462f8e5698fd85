import { execa } from "execa";

export interface Resident {
  command: string;
  mib: number;
}

/** A process and all below it, each with its resident memory. */
export async function familyOf(root: number | undefined): Promise<Resident[]> {
  const { stdout } = await execa("ps", ["-A", "-o", "pid=,ppid=,rss=,args="], { lines: true });
  const rows = stdout.map((line) => line.trim().split(/\s+/));
  const family = rows.filter(([pid]) => Number(pid) === root);
  for (const [pid] of family) family.push(...rows.filter(([, parent]) => parent === pid));
  return family.map(([, , kib, ...words]) => ({ command: words.join(" "), mib: Number(kib) / 1024 }));
}

export function totalMiB(processes: Resident[]): number {
  return processes.reduce((sum, { mib }) => sum + mib, 0);
}

export async function residentMiB(root: number | undefined): Promise<number> {
  return totalMiB(await familyOf(root));
}
