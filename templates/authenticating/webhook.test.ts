import { callHook, startLab, tokenReview } from "hooklab/testing";
import { expect, onTestFinished, test } from "vitest";
import hook from "./webhook.js";

test.each([
  ["sample-token-1", "authenticated"],
  ["some-other-token", "rejected"],
])("%s is %s", async (token, decision) => {
  expect(await callHook(hook, tokenReview(token))).toMatchObject({ decision });
});

// The first run installs the apiserver, hence the long timeout.
test("a real apiserver knows the user", { timeout: 600_000 }, async () => {
  const lab = await startLab(new URL(".", import.meta.url));
  onTestFinished(() => lab.close());
  const { stdout } = await lab.kubectl("--token", "sample-token-1", "auth", "whoami");
  expect(stdout).toContain("example:dev1");
});
