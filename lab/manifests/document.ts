/** One YAML document or JSON value, and the line on which its content starts. */
export interface Document {
  value: unknown;
  line: number;
  /** The line of each entry of a top-level `items`. */
  itemLines?: number[];
}

export function countLines(text: string, from = 0, to = text.length): number {
  let count = 0;
  for (let at = from; at < to; at++) if (text.charCodeAt(at) === 10) count++;
  return count;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
