import { expect, it } from "vitest";
import { textOf } from "../world.js";

export function shellSuite(world) {
  it("says what to do next in each empty view, and switches by number keys", async () => {
    const { page } = world;
    await textOf(page.getByLabel("Connection")).toBe("Live");
    const advice = ["Pause", "Ask the cluster", "Examine", "No saves yet", "--policy DIR", "hooklab learn"];
    for (const [index, text] of advice.entries()) {
      await page.keyboard.press(String(index + 1));
      await textOf(page.getByRole("main")).toContain(text);
    }
  });

  it("follows the system's theme, and remembers another", async () => {
    const { page } = world;
    const background = () =>
      expect.poll(() => page.evaluate("getComputedStyle(document.body).backgroundColor"));
    await page.emulateMedia({ colorScheme: "dark" });
    await background().toBe("rgb(15, 17, 23)");
    await world.press("Use the light theme");
    await page.reload();
    await background().toBe("rgb(246, 247, 249)");
  });
}
