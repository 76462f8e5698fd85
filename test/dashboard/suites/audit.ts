import { expect, it } from "vitest";
import { textOf } from "../world.js";

export function auditSuite(world) {
  it("audits on request, counts by policy and namespace, and searches every violation", async () => {
    const { page } = world;
    await world.show("Audit");
    await world.press("Audit now");
    await textOf(page.getByRole("main")).toMatch(/Violations\s+60\b.*tenant 58\s+default 2/s);

    await world.press("default 2");
    await expect.poll(() => page.getByRole("cell", { name: /^ConfigMap/ }).count()).toBe(2);
    await world.press("default 2");
    await page.getByLabel("Search violations").fill("configmap old-159");
    await textOf(page.locator("tbody tr")).toMatch(/^tenant\s+ConfigMap old-159\s+has no team label$/);
    await page.getByLabel("Search violations").fill("no such thing");
    await textOf(page.getByRole("main")).toContain("No violation matches");
  });
}
