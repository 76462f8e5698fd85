import { useEffect, useRef, useState } from "preact/hooks";
import { describeError, type Problem } from "../../../system/errors.js";

export interface Task<Value> {
  value?: Value;
  problem?: Problem;
  isRunning: boolean;
  /** Takes the place of work that is still running. The last value stays until there is a new one. */
  run(work: (signal: AbortSignal) => Promise<Value>): void;
  cancel(): void;
}

/** The state of something that the page asks of the lab. */
export function useTask<Value>(): Task<Value> {
  const [outcome, setOutcome] = useState<Omit<Task<Value>, "run" | "cancel">>({ isRunning: false });
  const current = useRef<AbortController | undefined>(undefined);
  useEffect(() => () => current.current?.abort(), []);
  return {
    ...outcome,
    async run(work) {
      current.current?.abort();
      current.current = new AbortController();
      const { signal } = current.current;
      setOutcome(({ value }) => ({ value, isRunning: true }));
      const ended = await work(signal).then(
        (value) => ({ value }),
        (error) => ({ problem: describeError(error) }),
      );
      if (!signal.aborted) setOutcome({ ...ended, isRunning: false });
    },
    cancel() {
      current.current?.abort();
      setOutcome({ isRunning: false });
    },
  };
}
