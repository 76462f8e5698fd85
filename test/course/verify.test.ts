import { expect, test } from "vitest";
import { EXERCISES } from "../../lab/course/catalog.js";
import { hooklab } from "../support/cli.js";
import { skipsUnless } from "../support/needs.js";

// Backwards, so that each exercise also follows another than it does for a learner.
test("every starter and cheat fails for its reason, and every solution passes", {
  timeout: 600_000,
}, async () => {
  const order = EXERCISES.toReversed();
  const { stdout, stderr, exitCode } = await hooklab(["learn", "verify", "--json", ...order]);
  expect(stderr).toBe("");
  const { proofs } = JSON.parse(stdout);
  expect(proofs.filter(({ problems }) => problems.length > 0)).toEqual([]);
  expect(proofs.map(({ exercise }) => exercise)).toEqual(order);
  expect(proofs).toHaveLength(24);
  expect(exitCode).toBe(0);
  for (const { skipped } of proofs) skipsUnless(!skipped, skipped);
});
