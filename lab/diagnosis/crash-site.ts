import type { TracedCall } from "../server/dispatcher.js";

/** Where a handler threw in one of these calls. Probes stay out of the call log, so nothing else shows it. */
export function crashSiteIn(calls: readonly TracedCall[]): string | undefined {
  const frames = calls.flatMap(({ description }) => description.failure?.stack?.match(/^\s+at .+/gm) ?? []);
  const frame = frames.find((line) => !/node_modules|\(<anonymous>\)/.test(line)) ?? frames[0];
  return frame && `It was thrown ${frame.trim()}.`;
}
