import { admissionReview, callHook, readObject, startLab } from "hooklab/testing";
import { expect, onTestFinished, test } from "vitest";
import hook from "./webhook.js";

const example = (name: string): URL => new URL(`examples/${name}.yaml`, import.meta.url);

test.each([
  ["unowned", "unassigned"],
  ["owned", "red"],
])("the Pod %s ends up with team %s, and a second run changes nothing", async (name, team) => {
  const { object } = await callHook(hook, admissionReview({ object: readObject(example(name)) }));
  expect(object.metadata.labels).toEqual({ team });
  expect((await callHook(hook, admissionReview({ object }))).patch).toEqual([]);
});

// The first run installs the apiserver, hence the long timeout.
test("a real apiserver stores the label", { timeout: 600_000 }, async () => {
  const lab = await startLab(new URL(".", import.meta.url));
  onTestFinished(() => lab.close());
  const { object } = await lab.apply(example("unowned"));
  expect(object?.metadata.labels).toEqual({ team: "unassigned" });
});
