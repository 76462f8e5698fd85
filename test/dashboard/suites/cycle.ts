import { join } from "node:path";
import { expect, it } from "vitest";
import { save } from "../../support/cli.js";
import { POLICY, pod, textOf, WEBHOOK } from "../world.js";

export function cycleSuite(world) {
  const saveCode = (code: string) => save(join(world.dev.cwd, "webhook.ts"), code);

  it("plots each save with its parts, and shows what the examples say now", async () => {
    await world.show("Cycle");
    const { version, ms } = await world.dev.after(
      () => saveCode(WEBHOOK.replace("no memory", "still no")),
      "reload",
    );
    const card = world.card("Edit to decision");
    await textOf(card.getByRole("figure")).toMatch(
      new RegExp(`Version ${version}\\s+Notice .*Load .*Decide `, "s"),
    );
    const shown = (await card.getByRole("definition").first().innerText()).replace(",", "");
    expect(Math.abs(Number.parseFloat(shown) - ms)).toBeLessThanOrEqual(0.5);
    await textOf(world.card("Examples")).toMatch(/nolimit\s+denied.*still no limit/s);

    const paintsLoad = await card.locator("canvas").evaluate((canvas) => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      return data.some((red, at) => red === 0x4c && data[at + 1] === 0x6e && data[at + 2] === 0xf5);
    });
    expect(paintsLoad).toBe(true);
  });

  it("shows a compile error in every view until a save mends it", async () => {
    saveCode(`const = 1;\n${WEBHOOK}`);
    await textOf(world.card("Current error")).toMatch(/webhook\.ts:1:\d+.*Expected identifier/s);
    await world.show("Calls");
    await textOf(world.page.getByRole("alert")).toContain("Your last save is not in effect.");
    // The policies are another backend, whose reload mends nothing here.
    await world.dev.after(() => save(join(world.dev.cwd, "policy/main.rego"), `${POLICY}\n`), "reload");
    await world.send(pod("after-policy"));
    await world.row("tenant/after-policy").first().waitFor();
    expect(await world.page.getByRole("alert").innerText()).toContain("webhook.ts:1");
    // Undoing the slip brings back the very code that is serving.
    saveCode(WEBHOOK.replace("no memory", "still no"));
    await textOf(world.page.getByRole("alert")).toBe("");
  });
}
