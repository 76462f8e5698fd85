import { Presets, SingleBar } from "cli-progress";

export interface Progress {
  advance(amount: number): void;
  stop(): void;
}

/** Says what is happening on stderr, with a bar below it: redrawn in a terminal, a line now and then in a log. */
export function startProgress(title: string, total: number, unit: string): Progress {
  console.error(title);
  const bar = new SingleBar(
    {
      // A server need not say how much it will send.
      format: total > 0 ? `  {bar} {value}/{total} ${unit}, {duration_formatted}` : `  {value} ${unit}`,
      formatValue: (value) => String(Math.round(value)),
      noTTYOutput: true,
      notTTYSchedule: 10_000,
      // Leaves the terminal's modes alone, so that no kind of exit has any to restore.
      linewrap: true,
    },
    Presets.shades_classic,
  );
  bar.start(total, 0);
  return { advance: (amount) => bar.increment(amount), stop: () => bar.stop() };
}
