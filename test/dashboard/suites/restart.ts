import { once } from "node:events";
import { createServer } from "node:http";
import { expect, it, onTestFinished } from "vitest";
import { startDev } from "../../support/dev.js";
import { DEV_ARGS, pod, textOf } from "../world.js";
import { get } from "./safety.js";

export function restartSuite(world) {
  const stop = async () => {
    await world.dev.stop();
    await textOf(world.page.getByRole("alert")).toContain("The lab has stopped.");
  };
  const startAgain = async () => {
    world.dev = await startDev(world.dev.cwd, DEV_ARGS);
    await expect.poll(() => world.page.url()).toContain(world.dev.ready.dashboard);
    await textOf(world.page.getByLabel("Connection")).toBe("Live");
  };

  it("asks for nothing while hidden, and catches up when shown", async () => {
    const setHidden = (value: boolean) =>
      world.page.evaluate((value) => {
        Object.defineProperty(document, "hidden", { value, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"));
      }, value);
    await world.show("Calls");
    await setHidden(true);
    await world.send(pod("unseen"));
    // While this one is sent, a tab that still listened would get the first.
    await world.send(pod("unseen-too"));
    expect(await world.row("tenant/unseen").count()).toBe(0);
    await setHidden(false);
    await expect.poll(() => world.row("tenant/unseen").count()).toBeGreaterThanOrEqual(2);
  });

  it("takes up the next run's token, and keeps what was typed", async () => {
    const earlier = world.dev.ready.dashboard;
    await world.show("Try");
    await world.page.getByLabel("Manifest").fill(pod("draft"));
    await stop();
    await startAgain();
    expect((await get(earlier)).status).toBe(401);
    await world.press("Dry run");
    await textOf(world.card("Pod tenant/draft")).toContain("allowed");
    await world.show("Calls");
    await textOf(world.page.getByLabel("Calls shown")).toMatch(/^\d{1,3} calls?$/);
  });

  it("follows the lab to another port, and tells a server on the old one nothing", async () => {
    const { port } = new URL(world.dev.ready.dashboard);
    await world.show("Try");
    await stop();
    const asked: string[] = [];
    const stranger = createServer((request, response) => {
      asked.push(`${request.method} ${request.url}`);
      response.end(`http://127.0.0.1:${port}/?token=${"0".repeat(32)}`);
    });
    onTestFinished(() => stranger.close().closeAllConnections());
    await once(stranger.listen(Number(port), "127.0.0.1"), "listening");
    await expect.poll(() => asked.length).toBeGreaterThan(0);
    await world.press("Dry run");
    await textOf(world.card("Results")).toContain("The lab is not running.");

    await startAgain();
    expect(new URL(world.page.url())).toMatchObject({ port: expect.not.stringMatching(port), hash: "#try" });
    for (const line of asked) expect(line).toMatch(/^GET \/resume\?ticket=\w+&challenge=[\w-]+$/);
    // What it overheard opens nothing at the real lab.
    const overheard = new URL(asked[0].slice("GET ".length), world.dev.ready.dashboard);
    expect((await get(overheard)).body).not.toContain("token=");
    expect((await get(new URL(`/?token=${overheard.searchParams.get("ticket")}`, overheard))).status).toBe(
      401,
    );
  });
}
