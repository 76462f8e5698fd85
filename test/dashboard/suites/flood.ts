import { expect, it, onTestFinished } from "vitest";
import { Traffic } from "../../../scripts/bench/dashboard/traffic.js";
import { textOf } from "../world.js";

export function floodSuite(world) {
  it("keeps 10,000 calls while 200 more come a second, draws few, and still scrolls and searches", async () => {
    const { page } = world;
    const traffic = new Traffic(world.dev.ready, "/limits");
    onTestFinished(() => traffic.close());
    await world.show("Calls");
    await traffic.burst(10_199);
    // On its own, so that it is the newest.
    await traffic.burst(1);
    await world.row("tenant/pod-10200").waitFor();

    await traffic.during(200, async () => {
      await textOf(page.getByLabel("Calls shown")).toBe("10,000 calls");
      await page.getByRole("listbox").press("End");
      const oldest = page.getByRole("option", { selected: true }).and(world.row(""));
      await textOf(oldest).toMatch(/tenant\/pod-\d+/);
      const before = await oldest.innerText();
      await textOf(page.getByRole("button", { name: /^Show/ })).toMatch(/Show [\d,]{3,} new/);
      expect(await oldest.innerText()).toBe(before);
      expect(await world.row("").count()).toBeLessThan(60);

      await page.getByLabel("Search calls").fill("denied pod-9990");
      await textOf(page.getByLabel("Calls shown")).toBe("1 of 10,000 calls");
      await textOf(world.row("")).toContain("tenant/pod-9990");
    });
    await page.getByLabel("Search calls").fill("");
    await traffic.burst(1);
    await textOf(world.row("")).toContain(`tenant/pod-${traffic.sent}`);
  });
}
