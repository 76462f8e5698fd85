/** An integer is a bigint only when a number would round it. */
export type Scalar = string | number | bigint | boolean | null;

const spellings = (words: string, value: Scalar): [string, Scalar][] =>
  words.split(" ").map((word) => [word, value]);

const WORDS = new Map<string, Scalar>([
  ...spellings("y Y yes Yes YES true True TRUE on On ON", true),
  ...spellings("n N no No NO false False FALSE off Off OFF", false),
  ...spellings("~ null Null NULL", null),
  ...spellings(".inf .Inf .INF +.inf +.Inf +.INF", Number.POSITIVE_INFINITY),
  ...spellings("-.inf -.Inf -.INF", Number.NEGATIVE_INFINITY),
  ...spellings(".nan .NaN .NAN", Number.NaN),
  ["", null],
]);
const LONGEST_WORD = 5;

const PREFIXED_INTEGER = /^([-+]?)(?:(0x[\da-f]+|0o[0-7]+|0b[01]+)|0([0-7]+))$/i;
const DECIMAL = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?$/i;

/** What kubectl makes of an unquoted scalar: YAML 1.1, without dates and base 60. */
export function resolveScalar(text: string): Scalar {
  if (text.length <= LONGEST_WORD) {
    const word = WORDS.get(text);
    if (word !== undefined) return word;
  }
  // Only digits and `+-.` start a number, and all of them sort before `:`.
  return text < ":" ? (readNumber(text) ?? text) : text;
}

function readNumber(text: string): number | bigint | undefined {
  // After a leading dot Go takes an underscore only between digits.
  const digits = text.replace(text.startsWith(".") ? /(?<=\d)_(?=\d)/g : /_/g, "");
  const [, sign, prefixed, octal] = PREFIXED_INTEGER.exec(digits) ?? [];
  if (sign !== undefined) {
    const size = BigInt(prefixed ?? `0o${octal}`);
    const value = sign === "-" ? -size : size;
    if (value >= -(2n ** 63n) && value < 2n ** 64n) return fromInteger(value);
  }
  if (!DECIMAL.test(digits)) return undefined;
  const value = Number(digits) + 0;
  if (!Number.isFinite(value)) return undefined;
  return Number.isSafeInteger(value) || /[.e]/i.test(digits) ? value : fromInteger(BigInt(digits));
}

/** kubectl keeps 64 bits, and makes a float of anything larger. */
function fromInteger(value: bigint): number | bigint {
  return Number.isSafeInteger(Number(value)) || BigInt.asIntN(64, value) !== value ? Number(value) : value;
}
