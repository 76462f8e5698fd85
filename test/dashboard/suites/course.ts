import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { startDevProcess } from "../../../lab/cycle/dev-process.js";
import { folderWith, hooklab, save } from "../../support/cli.js";
import { textOf } from "../world.js";

export function courseSuite(world) {
  it("follows a learner from a failing starter through a hint to the next exercise", async () => {
    const { page } = world;
    const cwd = folderWith();
    await world.dev.stop();
    const learn = await startDevProcess(["learn", "3", "--json", "--port", "0"], cwd);
    onTestFinished(() => learn.stop());
    await page.goto(learn.ready.dashboard);

    const contents = page.getByRole("navigation", { name: "Exercises" });
    const heading = page.getByRole("article").getByRole("heading", { level: 2 });
    await textOf(heading).toBe("The review envelope, by hand");
    await textOf(page.getByRole("article").locator("pre")).toContain("hooklab kubectl run");
    await textOf(contents).toMatch(/^0 of \d+ done/);
    await textOf(world.card("Check")).toMatch(/failed.*Expected.*Happened/s);

    await world.press("Hint");
    await world.card("Hint 1").waitFor();

    const { files } = JSON.parse((await hooklab(["learn", "solution", "3", "--json"], { cwd })).stdout);
    for (const [name, text] of Object.entries(files))
      save(join(cwd, "hooklab-course/03-envelope", name), text);
    await textOf(world.card("Check")).toContain("passed");
    await textOf(contents).toMatch(/^1 of \d+ done/);

    const next = contents.getByTitle(/^07-/);
    await next.click();
    await expect.poll(() => next.getAttribute("aria-current")).toBe("true");
    await textOf(heading).not.toContain("envelope");
  });
}
