import { type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { percentile } from "../../lab/system/clock.js";
import { LabError } from "../../lab/system/errors.js";

/** The median of each measurement. They take turns, so that a slow spell of the machine hits all alike. */
export async function medians<Name extends string>(
  rounds: number,
  measurements: Record<Name, () => Promise<number>>,
): Promise<Record<Name, number>> {
  const samples = (Object.keys(measurements) as Name[]).map((name) => [name, [] as number[]] as const);
  for (let round = 0; round < rounds; round++) {
    for (const [name, taken] of samples) taken.push(await measurements[name]());
  }
  return Object.fromEntries(samples.map(([name, taken]) => [name, percentile(taken, 0.5)])) as Record<
    Name,
    number
  >;
}

/** How long a command takes. It must end with `status`, or the time would be that of an error. */
export async function timeCommand(
  [command = "", ...args]: string[],
  options: SpawnOptions = {},
  status = 0,
): Promise<number> {
  const startedAt = performance.now();
  const child = spawn(command, args, { ...options, stdio: ["ignore", "ignore", "pipe"] });
  const [said, [ended]] = await Promise.all([text(child.stderr), once(child, "exit")]);
  if (ended !== status) throw new LabError(`${args.join(" ")} ended with ${ended}: ${said}`);
  return performance.now() - startedAt;
}
