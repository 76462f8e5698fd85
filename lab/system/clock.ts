/** Milliseconds since the epoch, with fractions, so that times from several processes and files compare. */
export function now(): number {
  return performance.timeOrigin + performance.now();
}

/** The value below which `fraction` of the samples lie (nearest rank). */
export function percentile(samples: readonly number[], fraction: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  return sorted[Math.max(0, Math.ceil(fraction * sorted.length) - 1)] ?? Number.NaN;
}
