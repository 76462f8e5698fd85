// A program seldom prints a secret as it is. These undo what Go, Python and Node do to it on the way out.

// Any number of backslashes, because text in JSON in a quoted string is escaped once for each layer.
const ESCAPE = /\\+(?:u([\da-f]{4})|x([\da-f]{2})|([^\\])|$)/gi;
const CONTROLS: Record<string, string> = { n: "\n", r: "\r", t: "\t", b: "\b", f: "\f", v: "\v", a: "\x07" };

export interface Unescaped {
  text: string;
  /** Where an offset in `text` is in the original. */
  originOf(offset: number): number;
}

export function withoutEscapes(original: string): Unescaped {
  // After each escape: its end in the new text, and how much longer the original is by then.
  const shifts: [number, number][] = [];
  let lost = 0;
  const text = original.replace(ESCAPE, (whole, wide, byte, letter = "", at) => {
    const code = wide ?? byte;
    const plain = code ? String.fromCharCode(Number.parseInt(code, 16)) : (CONTROLS[letter] ?? letter);
    lost += whole.length - plain.length;
    shifts.push([at + whole.length - lost, lost]);
    return plain;
  });
  let passed = 0;
  return {
    text,
    // Offsets are asked for in rising order.
    originOf(offset) {
      while ((shifts[passed]?.[0] ?? Number.POSITIVE_INFINITY) <= offset) passed++;
      return offset + (shifts[passed - 1]?.[1] ?? 0);
    },
  };
}

const numbers = (run: string): Buffer => Buffer.from((run.match(/\w+/g) ?? []).map(Number));

/** Ways to print bytes, each with its reader. */
export const BYTE_RUNS: readonly [RegExp, (run: string) => Buffer][] = [
  // Go's %v and %#v of a []byte, which a Secret's data and a review's raw object both are
  [/\[\d[\d, ]{6,}\]|\{0x[\da-fx, ]{12,}\}/g, numbers],
  // %x, and Node's Buffer
  [/[\da-f]{16,}|(?<=<Buffer )[\da-f ]{11,}/gi, (run) => Buffer.from(run.replaceAll(" ", ""), "hex")],
  // A whole object or patch in base64
  [/[a-z\d+/]{24,}=*/gi, (run) => Buffer.from(run, "base64")],
];

/** A line of Python's pprint that holds one piece of a long string: what leads up to it, and the piece. */
export const WRAPPED_PIECE = /^(\s+\(?(?:b?'|b"))((?:(?!': ).){4,400}?)(?=['"][,)}\]]*$)/;
