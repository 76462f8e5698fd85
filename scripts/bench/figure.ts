/** One row of the report: hooklab and its peer or floor, measured in the same run. */
export interface Figure {
  name: string;
  ours: number;
  unit: "ms" | "req/s" | "MiB" | "calls" | "processes";
  peer?: { name: string; value: number };
  /**
   * `faster`: at least this many times better than the peer (less time or memory, or more requests).
   * `within`: at most this many times worse than it. `atMost`: a bound on our own value.
   */
  target?: { faster: number } | { within: number } | { atMost: number };
}

/** Each file in `sections/` exports `measure`. `npm run bench -- NAME` runs one alone. */
export interface Section {
  measure(): Promise<Figure[]>;
}
