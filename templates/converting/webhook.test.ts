import { callHook, conversionReview, readObject, startLab } from "hooklab/testing";
import { expect, onTestFinished, test } from "vitest";
import hook from "./webhook.js";

const widget = readObject(new URL("examples/widget.yaml", import.meta.url));

test("a Widget goes to v1 and comes back the same", async () => {
  const { object: old } = await callHook(hook, conversionReview(widget, "v1"));
  expect(old.spec).toEqual({ size: 3 });
  expect((await callHook(hook, conversionReview(old, "v2"))).object).toEqual(widget);
});

// The first run installs the apiserver, hence the long timeout.
test("a real apiserver serves it in v1", { timeout: 600_000 }, async () => {
  const lab = await startLab(new URL(".", import.meta.url));
  onTestFinished(() => lab.close());
  await lab.apply(widget);
  const { stdout } = await lab.kubectl(
    "get",
    "widgets.v1.example.com",
    "sample",
    "-o",
    "jsonpath={.spec.size}",
  );
  expect(stdout).toBe("3");
});
