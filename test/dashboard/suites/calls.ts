import { join } from "node:path";
import { expect, it } from "vitest";
import { save } from "../../support/cli.js";
import { pod, textOf, WEBHOOK } from "../world.js";

export function callsSuite(world) {
  const panel = () => world.page.getByRole("complementary", { name: "Call" });

  it("lists calls as they come, and narrows them by search, decision and hook", async () => {
    const { page } = world;
    await world.show("Calls");
    await world.send([pod("api", { labels: { owned: "yes" } }), pod("worker", { limit: false })].join("\n"));
    await textOf(world.row("tenant/worker")).toContain("no memory limit");

    await page.keyboard.press("/");
    await page.keyboard.type("LIMITS api");
    await textOf(world.row("")).toMatch(
      /^\d+\s+[\d:]+\s+allowed\s+CREATE\s+pods tenant\/api\s+limits\S+\s+\S+ ms$/,
    );
    await page.getByLabel("Decision").selectOption("denied");
    await textOf(page.getByRole("main")).toContain("No call matches");
    await page.getByLabel("Search calls").fill("");
    await expect.poll(() => world.row("").count()).toBe(1);
    await page.getByLabel("Decision").selectOption("");
    await page.getByLabel("Hook").selectOption("owner.test.local");
    await textOf(page.getByLabel("Calls shown")).toMatch(/^1 of \d+ calls$/);
  });

  it("opens a call by keyboard, with its diff, request, reply, time and code version", async () => {
    await world.page.getByRole("listbox").press("ArrowDown");
    await textOf(panel().getByRole("insertion")).toMatch(/^\+\s+owner: platform$/);
    await textOf(panel()).toMatch(/Took\s+[\d.]+ ms\s+Code\s+version 1/);
    for (const [tab, text] of [
      ["Request", "image: nginx"],
      ["Reply", "patchType: JSONPatch"],
      ["Patch", "path: /metadata/labels/owner"],
    ]) {
      await world.press(tab);
      await textOf(panel()).toContain(text);
    }
  });

  it("saves a fixture that replay reads, never over a file or outside its folder", async () => {
    const saveAs = async (name: string) => {
      await world.press("Save as fixture");
      await world.page.getByLabel("Name in fixtures/").fill(name);
      await world.page.keyboard.press("Enter");
    };
    for (const [name, answer] of [
      ["owned", "Saved as fixtures/owned.json"],
      ["owned.json", "it already exists"],
      ["../owned", "is not a plain file name"],
    ]) {
      await saveAs(name);
      await textOf(panel()).toContain(answer);
      await world.press("Save as fixture");
    }
    expect((await world.dev.run(["replay", "fixtures/owned.json"])).stdout).toContain("1 call: 1 same");
  });

  it("replays a call against today's code", async () => {
    await world.press("Replay");
    await textOf(panel()).toContain("gives the same answer");
    await world.dev.after(
      () => save(join(world.dev.cwd, "webhook.ts"), WEBHOOK.replace("platform", "storage")),
      "reload",
    );
    await world.press("Replay");
    await textOf(panel().getByRole("status")).toMatch(
      /decides differently.*-\s+owner: platform\s+\+\s+owner: storage/s,
    );
    await world.page.keyboard.press("Escape");
    await expect.poll(() => panel().count()).toBe(0);
  });

  it("stands still while paused", async () => {
    await world.page.getByLabel("Hook").selectOption("");
    await world.press("Pause");
    await world.send(pod("late"));
    const resume = world.page.getByRole("button", { name: /^Show \d+ new$/ });
    await resume.waitFor();
    expect(await world.row("tenant/late").count()).toBe(0);
    await resume.click();
    await textOf(world.row("tenant/late")).toContain("allowed");
  });
}
