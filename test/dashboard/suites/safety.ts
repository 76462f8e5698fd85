import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, it } from "vitest";
import { pod, textOf } from "../world.js";
import { tryText } from "./try.js";

export async function get(address: URL | string, headers = {}, body?: string) {
  const outgoing = request(address, { headers, method: body ? "POST" : "GET", agent: false });
  const [response] = await once(outgoing.end(body), "response");
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

export function safetySuite(world) {
  const at = (path: string, search = new URL(world.dev.ready.dashboard).search) =>
    new URL(path + search, world.dev.ready.dashboard);
  const eachRoute = (search: string | undefined, headers = {}) =>
    Promise.all([
      get(at("/", search), headers),
      get(at("/main.js", search), headers),
      get(at("/api/greet", search), headers, "{}"),
    ]).then((answers) => answers.map(({ status }) => status));

  it("serves on loopback under a strict policy, and sets no cookie", async () => {
    expect(world.dev.ready.dashboard).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[0-9a-f]{32}$/);
    expect(await eachRoute(undefined)).toEqual([200, 200, 200]);
    const { headers } = await get(at("/"));
    expect(headers["content-security-policy"]).toMatch(/^default-src 'none'; script-src 'self';/);
    expect(headers["content-security-policy"]).not.toMatch(/unsafe|\*/);
    expect(await world.page.context().cookies()).toEqual([]);
    expect(statSync(join(world.dev.cwd, ".hooklab/dashboard.json")).mode & 0o777).toBe(0o600);
  });

  it.each(["", "?token=", `?token=${"0".repeat(32)}`, `?token=${"é".repeat(32)}`])(
    "refuses the address with %j",
    async (search) => {
      expect(await eachRoute(search)).toEqual([401, 401, 401]);
    },
  );

  it.each([
    { host: "rebound.invalid" },
    { origin: "http://elsewhere.invalid" },
    { origin: "http://127.0.0.1:1" },
    { origin: "null" },
  ])("refuses %j even with the token", async (headers) => {
    expect(await eachRoute(undefined, headers)).toEqual([403, 403, 403]);
    expect((await get(at("/resume"), headers)).status).toBe(403);
  });

  it("offers no other method of the lab, and refuses an unknown ticket and a huge body", async () => {
    for (const name of ["status", "courseReset", "constructor"]) {
      expect((await get(at(`/api/${name}`), {}, "{}")).status).toBe(404);
    }
    expect((await get(at("/resume", "?ticket=guess"))).status).toBe(401);
    expect((await get(at("/api/try"), { "content-length": 9 * 2 ** 20 }, "{}")).status).toBe(413);
  });

  it("shows markup in a message as text", async () => {
    const { page } = world;
    const markup = '<b id="planted">bold</b><img src=x>';
    const isText = async (locator) => {
      await textOf(locator).toContain(markup);
      expect(await page.locator("#planted, main img").count()).toBe(0);
    };
    await tryText(world, pod("markup", { annotations: { echo: markup } }));
    await isText(world.card("Results"));
    await world.show("Calls");
    await isText(world.row("tenant/markup"));
    await world.row("bold").click();
    await isText(page.getByRole("complementary"));
    await world.show("Cycle");
    await isText(world.card("Output"));
  });

  it("never receives a Secret's value or the admin's token", async () => {
    const secret = "planted-correct-horse";
    const metadata = { name: "login", namespace: "tenant" };
    await tryText(
      world,
      JSON.stringify({ apiVersion: "v1", kind: "Secret", metadata, stringData: { key: secret } }),
    );
    await textOf(world.card("Results")).toContain("saw [redacted]");
    await world.show("Calls");
    await world.row("saw [redacted]").click();
    await textOf(world.page.getByRole("complementary")).toMatch(/key: "?\[redacted\]/);
    await world.show("Cycle");
    await textOf(world.card("Output")).toContain("[redacted]");

    const [, adminToken] = /token"?: "?([^"\s]+)/.exec(readFileSync(world.dev.ready.kubeconfig, "utf8"));
    const received = world.received.join("\n");
    expect(received).toContain("saw [redacted]");
    for (const hidden of [secret, btoa(secret), adminToken]) expect(received).not.toContain(hidden);
  });
}
