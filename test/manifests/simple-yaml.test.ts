import { execa } from "execa";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseFullYaml } from "../../lab/manifests/full-yaml.js";
import { parseSimpleYaml } from "../../lab/manifests/simple-yaml.js";
import { parseYaml } from "../../lab/manifests/yaml.js";
import { requirePrograms } from "../../lab/programs/programs.js";
import { folderWith } from "../support/cli.js";

const SAMPLE = `
# A list
apiVersion: v1
kind: List
items:
- kind: Pod   # first
  metadata:
    labels: {app: web, "a b": 'it''s', n1: [1, -2, []]}
    annotations:
      example.com/url: http://host:80/a#b c

  spec:
    containers:
      - name: "web\\n"
        args:
        - --port=80
        - yes
        script: |
          one

            two # kept
        note: >-
          folded
          text
        empty:
- kind: Service
`;

const PIECES = [
  ..."\n -:#'\"[]{},|>&*!?%@`\\~.0a\t",
  ": ",
  "- ",
  " #",
  "\n  ",
  "\n- ",
  "\n...\n",
  "<<: ",
  "\n \n",
  "|-",
  "|+",
  "é",
];

test("reads everyday YAML itself, as js-yaml does", () => {
  expect(parseSimpleYaml(SAMPLE, 10)).toEqual(parseFullYaml(SAMPLE, { file: "in.yaml", line: 10 }));
  expect(parseSimpleYaml(SAMPLE, 10)[0]).toMatchObject({ line: 12, itemLines: [15, 35] });
});

test("after any edit, either agrees with js-yaml or gives up", () => {
  const edit = fc.tuple(fc.nat(SAMPLE.length), fc.nat(3), fc.constantFrom("", ...PIECES));
  let answered = 0;
  fc.assert(
    fc.property(fc.array(edit, { minLength: 1, maxLength: 3 }), (edits) => {
      const text = edits.reduce(
        (old, [at, cut, piece]) => old.slice(0, at) + piece + old.slice(at + cut),
        SAMPLE,
      );
      const simple = parseSimpleYaml(text, 1);
      if (!simple) return;
      answered++;
      const values = (documents) => documents.map(({ value, line }) => ({ value, line }));
      expect(values(simple)).toEqual(values(parseFullYaml(text, { file: "in.yaml", line: 1 })));
    }),
    { seed: 1, numRuns: 5000, unbiased: true },
  );
  expect(answered).toBeGreaterThan(500);
});

test("what it reads, the real kubectl reads as the same values", async () => {
  const key = fc.constantFrom("a", "b", "c.d/e", "_f", '"g h"', "On", "1.0");
  const value = fc.constantFrom(
    ...["", "", "", "x", "a b", "a #c", "a#c", "a:b", "a,b]", "--a=b", "?x", "é", "\u00a0a", "...", "=", "~"],
    ...[
      "no",
      "1.10",
      "0755",
      "089",
      "0X1f",
      "-0b11",
      "1_0",
      "_1",
      "+.5e1",
      "1.",
      "1e21",
      "22:22",
      "2027-01-02",
    ],
    ...[
      "''",
      "'it''s'",
      '"a\\"b\\n"',
      '"1" #c',
      "{}",
      "[a,b]",
      "[a:b, -1, --]",
      "{a: [off, {b: c}], a: '*'}",
    ],
    ...["|", "|-", ">", ">-"],
  );
  const line = fc
    .tuple(
      fc.constantFrom(2, 2, 2, 4, 4, 5, 6),
      fc.constantFrom("", "", "- ", "-  ", "# "),
      fc.option(key),
      value,
    )
    .map(([indent, mark, name, text]) => `${" ".repeat(indent)}${mark}${name ? `${name}: ` : ""}${text}\n`);
  const texts = fc
    .sample(fc.array(line, { minLength: 1, maxLength: 5 }), { seed: 1, numRuns: 3000, unbiased: true })
    .map((lines, at) => `apiVersion: v1\nkind: Sample\nmetadata: {name: n${at}}\nvalue:\n${lines.join("")}`)
    .filter((text) => parseSimpleYaml(text, 1));
  expect(texts.length).toBeGreaterThan(500);

  const { kubectl } = await requirePrograms("kubectl");
  const { stdout } = await execa(kubectl, ["patch", "--local", "--type=merge", "-p={}", "-o=json", "-f=-"], {
    input: texts.join("---\n"),
    env: { HOME: folderWith() },
    extendEnv: false,
  });
  expect(texts.map((text) => parseSimpleYaml(text, 1)[0].value)).toEqual(
    parseYaml(stdout, "kubectl").map((document) => document.value),
  );
});
