import fc from "fast-check";
import { expect, test } from "vitest";
import { parseFullYaml } from "../../lab/manifests/full-yaml.js";
import { parseSimpleYaml } from "../../lab/manifests/simple-yaml.js";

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
