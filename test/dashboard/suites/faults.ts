import { expect, it } from "vitest";
import { pod, textOf } from "../world.js";
import { tryText } from "./try.js";

export function faultsSuite(world) {
  const banner = () => world.page.locator(".banner");
  const switchOf = (name: string) => world.page.getByRole("switch", { name, exact: true });

  it("switches a fault on and off, with a banner, and doctor names it", async () => {
    await world.show("Faults");
    await switchOf("wrong-uid").press("Space");
    await textOf(banner()).toMatch(/Broken on purpose:\s+wrong-uid/);
    expect((await world.send(pod("hit"))).stderr).toContain("expected response.uid=");
    await world.press("Examine");
    await textOf(world.card("Doctor")).toContain("wrong-uid error in limits.test.local");

    await switchOf("wrong-uid").click();
    await textOf(banner()).toBe("");
    expect((await world.send(pod("spared"))).exitCode).toBe(0);
  });

  it("injects for one hook and one call, and marks that call", async () => {
    await world.page.getByLabel("Hook", { exact: true }).selectOption("limits.test.local");
    await world.page.getByLabel("Share of calls").selectOption("Next call");
    await switchOf("http-500").click();
    await world.show("Calls");
    await textOf(banner()).toContain("http-500 (limits.test.local, next call)");
    await world.send(pod("once"));
    await textOf(world.row("tenant/once")).toMatch(/failed.*http-500/s);
    await textOf(banner()).toBe("");
  });

  it("shows and clears a fault from the command line", async () => {
    await world.dev.run(["fault", "expired-cert"]);
    await world.show("Faults");
    await expect.poll(() => switchOf("expired-cert").isChecked()).toBe(true);
    await world.press("Clear all");
    await expect.poll(() => switchOf("expired-cert").isChecked()).toBe(false);
  });

  it("runs a drill and draws its timeline", async () => {
    await world.press("Drill");
    await world.page.getByLabel("Scenario").selectOption("lost-denial");
    await world.press("Run drill");
    await textOf(world.card("Drill")).toMatch(
      /lost-denial\s+passed.*Wrongly admitted\s+[1-9].*wrong-uid injected.*wrong-uid cleared/s,
    );
    expect(await world.card("Drill").locator("svg.bad path").getAttribute("d")).toMatch(/^M\d/);
  });

  it("fills in the matrix as it runs, and stops it", async () => {
    await world.press("Matrix");
    await world.press("Run matrix");
    await textOf(world.card("Matrix")).toMatch(/wrong-uid\s+refused/);
    await world.press("Stop it");
    await textOf(banner()).toBe("");

    await world.dev.run(["drill", "run", "--matrix", "wrong-uid"]);
    await textOf(world.card("Matrix").locator("tbody tr")).toMatch(
      /^wrong-uid\s+refused\s+unchecked \d+ wrongly admitted$/,
    );
  });

  it("is told nothing of a mystery's fault until it is given up", async () => {
    await world.press("Mystery");
    const from = world.received.length;
    await world.dev.run(["drill", "mystery", "--seed", "1"]);
    await textOf(banner()).toContain("A mystery is open.");
    await tryText(world, pod("clue"));
    await textOf(world.card("Pod tenant/clue")).toMatch(/webhook.*Other hooks/s);
    await world.show("Faults");
    const received = world.received.slice(from).join("\n");

    await world.press("Give up");
    const name = await world.card("Mystery").getByRole("status").locator("strong").innerText();
    expect(name).toMatch(/^\w+(-\w+)+$/);
    expect(received).toContain('"mystery":true');
    expect(received).not.toContain(name);
    await textOf(banner()).toBe("");
  });
}
