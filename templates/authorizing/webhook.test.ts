import { callHook, startLab, subjectAccessReview } from "hooklab/testing";
import { expect, onTestFinished, test } from "vitest";
import hook from "./webhook.js";

test.each([
  ["list", "pods", "allowed"],
  ["list", "secrets", "denied"],
  ["delete", "pods", "no-opinion"],
])("%s %s: %s", async (verb, resource, decision) => {
  const review = subjectAccessReview({ groups: ["auditors"], resourceAttributes: { verb, resource } });
  expect(await callHook(hook, review)).toMatchObject({ decision, failure: undefined });
});

// The first run installs the apiserver, hence the long timeout.
test("a real apiserver keeps an auditor from Secrets", { timeout: 600_000 }, async () => {
  const lab = await startLab(new URL(".", import.meta.url));
  onTestFinished(() => lab.close());
  const { stderr } = await lab.kubectl("--as", "auditor1", "--as-group", "auditors", "get", "secrets");
  expect(stderr).toContain("auditors may not touch Secrets");
});
