/** One YAML document or JSON value, and the line on which its content starts. */
export interface Document {
  value: unknown;
  line: number;
  /** The line of each entry of a top-level `items`. */
  itemLines?: number[];
}

export function countLines(text: string, from = 0, to = text.length): number {
  const part = text.slice(from, to);
  let count = 0;
  for (let at = part.indexOf("\n"); at >= 0; at = part.indexOf("\n", at + 1)) count++;
  return count;
}

/** One kind of line break, and no byte order mark, which `cat` also leaves at the start of later lines. */
export function normaliseText(text: string): string {
  const unmarked = text.includes("\ufeff") ? text.replace(/^\ufeff/gm, "") : text;
  return unmarked.includes("\r") ? unmarked.replace(/\r\n?/g, "\n") : unmarked;
}
