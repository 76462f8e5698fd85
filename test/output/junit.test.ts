import { expect, test } from "vitest";
import { formatJunit } from "../../lab/output/junit.js";

test("counts each outcome, and keeps names and messages as text", () => {
  const xml = formatJunit([
    {
      name: "drills",
      cases: [
        { name: "passes", ms: 1500 },
        { name: "<b>", failure: 'said "no"\u001b[31m' },
        { name: "broke", error: "no cluster" },
        { name: "later", skipped: true },
      ],
    },
  ]);
  expect(xml).toContain('<testsuite name="drills" tests="4" failures="1" errors="1" skipped="1">');
  expect(xml).toContain('name="passes" time="1.5"');
  expect(xml).toContain('name="&lt;b>"');
  expect(xml).toContain('<failure message="said &quot;no&quot;\\u001b[31m"/>');
});
