// Kubernetes integers have 64 bits and a JavaScript number holds 53, so plain JSON.parse rounds some.

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const LONG_NUMBER = /[:,[]\s*-?\d{16}/;

/** As `JSON.parse`, but integers that a number cannot hold become bigints. */
export function parseExactly(text: string): unknown {
  if (!LONG_NUMBER.test(text)) return JSON.parse(text);
  const mark = crypto.randomUUID();
  return JSON.parse(
    replaceLargeIntegers(text, (digits) => `"${mark}${digits}"`),
    (_key, value) =>
      typeof value === "string" && value.startsWith(mark) ? BigInt(value.slice(mark.length)) : value,
  );
}

/** As `JSON.stringify`, but bigints are written as integers. */
export function stringifyExactly(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    // A replacer is slow, so it is used only once the plain way has met a bigint.
    const mark = crypto.randomUUID();
    const text = JSON.stringify(value, (_key, item) => (typeof item === "bigint" ? `${mark}${item}` : item));
    return text.replace(new RegExp(`"${mark}(-?\\d+)"`, "g"), "$1");
  }
}

/** Gives rounded integers in `text` the digits that they had in `source`, where only one integer fits. */
export function restoreLargeIntegers(text: string, source: string | Buffer): string {
  if (!LONG_NUMBER.test(text)) return text;
  const exact = new Map<string, string>();
  replaceLargeIntegers(source.toString(), (digits) => {
    const rounded = String(Number(digits));
    exact.set(rounded, (exact.get(rounded) ?? digits) === digits ? digits : rounded);
    return digits;
  });
  return replaceLargeIntegers(text, (digits) => exact.get(digits) ?? digits);
}

function replaceLargeIntegers(text: string, replace: (digits: string) => string): string {
  return text.replace(STRING_OR_NUMBER, (token) =>
    /^-?\d{16,}$/.test(token) && !Number.isSafeInteger(Number(token)) ? replace(token) : token,
  );
}
