import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stringifyExactly } from "../../lab/authoring/large-integers.js";
import { formatYaml, parseYaml } from "../../lab/manifests/yaml.js";

const read = (text) => parseYaml(text, "in.yaml").map(({ value }) => value);

describe("values read as kubectl reads them", () => {
  test.each([
    ...["yes", "Y", "ON", "True"].map((text) => [text, true]),
    ...["no", "n", "Off", "FALSE"].map((text) => [text, false]),
    ...["~", "NULL", ""].map((text) => [text, null]),
    ...[
      "nO",
      "80:80",
      "2027-01-02",
      "2027-01-02T03:04:05Z",
      "1.2.3",
      "250m",
      "e5",
      ".",
      "=",
      "0x",
      "1e999",
      "<<",
    ].map((text) => [text, text]),
    ["0755", 493],
    ["0o17", 15],
    ["-0x10", -16],
    ["0b11", 3],
    ["098", 98],
    ["2_000", 2000],
    ["+7", 7],
    ["9007199254740991", 9007199254740991],
    ["9007199254740993", 9007199254740993n],
    ["[-9223372036854775808]", [-9223372036854775808n]],
    ["0x7fffffffffffffff", 9223372036854775807n],
    ["!!int 9007199254740993", 9007199254740993n],
    ["9223372036854775808", 2 ** 63],
    ["1.20", 1.2],
    [".25", 0.25],
    ["34e02", 3400],
    ["'yes'", "yes"],
    ["!!str 0755", "0755"],
    ["!!int '12'", 12],
    ["!!binary b2s=", "ok"],
    ["!vault secret", "secret"],
    ["{off: 1, 010: 2}", { false: 1, 8: 2 }],
    ["{a: 1, a: 2}", { a: 2 }],
    ["{<<: {a: 1, b: 1}, b: 2}", { a: 1, b: 2 }],
    ["{b: 2, <<: {a: 1, b: 1}}", { a: 1, b: 1 }],
    ["{<<: [{a: 1}, {a: 2, b: 3}]}", { a: 1, b: 3 }],
    ['{"<<": 1}', { "<<": 1 }],
  ])("%s", (text, value) => {
    expect(read(`key: ${text}`)).toEqual([{ key: value }]);
  });

  test("an alias is a copy, so that editing one place leaves the other", () => {
    const [value] = read("a: &shared {x: 1}\nb: *shared\n");
    value.a.x = 2;
    expect(value.b).toEqual({ x: 1 });
  });

  test("what only looks like the text that kubectl reads differently is kept", () => {
    const text =
      'a: ["x":, {"k":[1]}, b: ]\nc: x:]\nd: ?e\n1.5: f\n9223372036854775807: g\n10000000: 1e30\n... # end\n';
    expect(read(text)).toEqual([
      {
        a: [{ x: null }, { k: [1] }, { b: null }],
        c: "x:]",
        d: "?e",
        1.5: "f",
        "9223372036854775807": "g",
        10000000: 1e30,
      },
    ]);
  });

  test("__proto__ is a key like any other", () => {
    for (const text of ["__proto__:\n  admin: true\n", "a: &a {admin: true}\n__proto__: *a\n"]) {
      const [value] = read(text);
      expect(value.admin).toBeUndefined();
      expect(Object.keys(value)).toContain("__proto__");
    }
  });
});

describe("documents", () => {
  const text =
    "# intro\n---\n\na: 1\n--- # second\n---\n# only a comment\n---\nb: |\n  ---\n...\n---\n{c: 3}\n";
  const expected = [
    { value: { a: 1 }, line: 4 },
    { value: { b: "---\n" }, line: 9 },
    { value: { c: 3 }, line: 13 },
  ];

  test.each([
    ["clean", text],
    ["CRLF", text.replaceAll("\n", "\r\n")],
    ["BOM", `\ufeff${text}`],
    ["a BOM left by cat", text.replace("b: |", "\ufeffb: |")],
    ["a comment against the dashes", text.replace("--- # second", "---# second")],
    ["no final line break", text.trimEnd()],
    ["a %YAML directive", text.replace("# intro", "%YAML 1.1")],
  ])("have their lines, and empty ones are dropped: %s", (_name, variant) => {
    expect(parseYaml(variant, "in.yaml")).toEqual(expected);
  });

  test("JSON values may follow one another", () => {
    expect(parseYaml('{"a": "}\\""}\n\n{\n\t"b": "yes"\n}{"c": 1}', "in.json")).toEqual([
      { value: { a: '}"' }, line: 1 },
      { value: { b: "yes" }, line: 3 },
      { value: { c: 1 }, line: 5 },
    ]);
  });
});

describe("errors name the file, the line, the cause and the fix", () => {
  const bomb = ["a0: &a0 [x, x, x, x, x, x, x, x, x]"];
  for (let level = 1; level < 12; level++)
    bomb.push(`a${level}: &a${level} [${Array(9).fill(`*a${level - 1}`)}]`);

  test.each([
    ["a tab", "a: 1\n---\nb:\n\tc: 1\n", /^in.yaml:4: not valid YAML/, /spaces/],
    [
      "bad indentation",
      "a:\n    b: 1\n  c: 2\n",
      /^in.yaml:3: not valid YAML: bad indentation/,
      /indentation/,
    ],
    ["a Helm template", "a: 1\n{{- if .Values.b }}\nb: 2\n", /^in.yaml:2: /, /helm template/],
    ["a Helm value", "a: 1\nb: {{ .Values.b }}\n", /^in.yaml:2: /, /helm template/],
    ["an unknown alias", "a: *.example.com\n", /^in.yaml:1: .*alias/, /quote/],
    ["a no-break space", "a:\u00a01\nb: 2\n", /^in.yaml:\d: /, /no-break/],
    ["a break that only kubectl sees", "a: 1\n# b\u2028c: 1\n", /^in.yaml:2: .*U\+2028/, /Remove it/],
    ["a Markdown fence", "```yaml\na: 1\n```\n", /^in.yaml:1: /, /Remove the ```/],
    ["a colon against a bracket", "a: 1\nb: [x:]\n", /^in.yaml:2: .*colon of `x:`/, /quote/],
    ["a colon against a comma", "a: {x:, z: 1}\n", /^in.yaml:1: .*colon of `x:`/, /space/],
    ["a lone dash", "a: 1\nb: [cat, -]\n", /^in.yaml:2: not valid/, /quote a lone `-`/],
    ["a question mark", "a: [?x]\n", /^in.yaml:1: kubectl takes `\?x` for a key/, /Quote/],
    ["text after an end mark", "a: 1\n...\n# b\nc: 1\n", /^in.yaml:4: kubectl would drop/, /---/],
    [
      "a key of 20 digits",
      "a:\n  12345678901234567890: b\n",
      /^in.yaml:2: .*key 12345678901234567890/,
      /Quote/,
    ],
    ["a key that is a long float", "3.14159265: a\n", /^in.yaml:1: .*key 3.14159265/, /Quote/],
    ["infinity", "a: 1\nb: .inf\n", /^in.yaml:2: .*\.inf/, /Quote/],
    ["UTF-16", Buffer.from("a: 1\n", "utf16le").toString(), /^in.yaml:1: not UTF-8/, /Save it as UTF-8/],
    ["cut-off JSON", '{"a": [1,\n2', /^in.yaml:\d: not valid/, /./],
    ["a merge of text", "a:\n  <<: text\n", /^in.yaml:1: `<<`/, /\*name/],
    ["an alias bomb", bomb.join("\n"), /^in.yaml:1: aliases add more than 8 MiB/, /aliases/],
    ["an anchor inside itself", "a: &a [*a]\n", /nested more than 200 deep/, /alias/],
    ["deep YAML", `a: ${"[".repeat(100_000)}`, /^in.yaml:1: values are nested more than 200 deep/, /Flatten/],
    ["deep JSON", '{"a":'.repeat(100_000), /^in.yaml:1: values are nested more than 200 deep/, /Flatten/],
  ])("%s", (_name, text, message, fix) => {
    expect(() => read(text)).toThrow(
      expect.objectContaining({ message: expect.stringMatching(message), fix: expect.stringMatching(fix) }),
    );
  });
});

describe("formatYaml", () => {
  test("quotes what kubectl would not read as text, and writes no anchors", () => {
    const shared = { on: "yes" };
    expect(
      formatYaml([{ mode: "0644", day: "2027-01-02", a: shared, b: shared, gone: undefined }, { n: 1 }]),
    ).toBe('mode: "0644"\nday: "2027-01-02"\na:\n  "on": "yes"\nb:\n  "on": "yes"\n---\n"n": 1\n');
  });

  test("keeps all 64 bits of an integer, from JSON too", () => {
    expect(formatYaml(read('{"a": 9223372036854775807, "b": "9007199254740993"}'))).toBe(
      'a: 9223372036854775807\nb: "9007199254740993"\n',
    );
  });

  test("reads back as the same values", () => {
    const tricky = fc.constantFrom(
      "yes",
      "0644",
      "1_0",
      "<<",
      "~",
      "",
      " a",
      "a: b",
      "# c",
      "---",
      "a\n---\n",
      "\n a\n\n",
      "1e3",
      ".inf",
      "a\r\nb",
      "\u0085",
      "a\u2028b",
    );
    const text = fc.oneof(tricky, fc.string(), fc.string({ unit: "binary" }));
    const value = fc.oneof(text, fc.jsonValue(), fc.array(text), fc.dictionary(text, text));
    fc.assert(
      fc.property(fc.array(value), (values) => {
        const documents = JSON.parse(JSON.stringify(values.map((item) => ({ item }))));
        expect(JSON.parse(stringifyExactly(read(formatYaml(documents))))).toEqual(documents);
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});
