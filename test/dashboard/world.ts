import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { launchBrowser } from "../../scripts/bench/dashboard/browser.js";
import { folderWith } from "../support/cli.js";
import { startDev } from "../support/dev.js";

export const WEBHOOK = `import { allow, deny, mutating, validating } from "hooklab";

const namespaceSelector = { matchLabels: { academy: "yes" } };

export default [
  mutating({
    name: "owner.test.local",
    resources: ["pods"],
    namespaceSelector,
    objectSelector: { matchLabels: { owned: "yes" } },
    handle({ object }) {
      object.metadata.labels.owner = "platform";
    },
  }),
  validating({
    name: "limits.test.local",
    path: "/limits",
    resources: ["pods"],
    namespaceSelector,
    handle({ object }) {
      const echo = object.metadata.annotations?.echo;
      if (echo) console.log(echo);
      if (echo) return deny(echo);
      return object.spec.containers[0].resources?.limits?.memory ? allow() : deny("no memory limit");
    },
  }),
  validating({
    name: "careless.test.local",
    resources: ["secrets"],
    namespaceSelector,
    handle({ object }) {
      console.log(object.data);
      return deny("saw " + atob(object.data.key));
    },
  }),
];
`;

export const POLICY = `package main

deny contains "has no team label" if {
	input.kind == "ConfigMap"
	startswith(input.metadata.name, "old-")
}
`;

export function pod(name: string, { limit = true, ...metadata } = {}) {
  const resources = limit ? { limits: { memory: "64Mi" } } : {};
  return JSON.stringify({
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name, namespace: "tenant", ...metadata },
    spec: { containers: [{ name: "app", image: "nginx", resources }] },
  });
}

const SETUP = [
  { kind: "Namespace", metadata: { name: "tenant", labels: { academy: "yes" } } },
  ...Array.from({ length: 60 }, (_, index) => ({
    kind: "ConfigMap",
    metadata: { name: `old-${100 + index}`, namespace: index < 2 ? "default" : "tenant" },
  })),
];

export const DEV_ARGS = [".", "--policy", "policy"];

/** One lab and one tab for all suites. No test may leave a script error, or a request to another host. */
export function openWorld() {
  const mishaps: string[] = [];
  const world = {
    dev: undefined,
    browser: undefined,
    page: undefined,
    /** The body of every answer that the tab got from the lab. */
    received: [] as string[],
    show: (view: string) => world.page.getByRole("navigation", { name: "Views" }).getByText(view).click(),
    press: (name: string) => world.page.getByRole("button", { name, exact: true }).click(),
    send: (manifests: string) => world.dev.kubectl(["create", "--dry-run=server", "-f", "-"], manifests),
    row: (text: string) => world.page.getByRole("listbox").getByRole("option").filter({ hasText: text }),
    card: (name: string) => world.page.getByRole("region", { name, exact: true }),
  };

  beforeAll(async () => {
    const folder = folderWith({
      "webhook.ts": WEBHOOK,
      "setup.yaml": SETUP.map((object) => JSON.stringify({ apiVersion: "v1", ...object })).join("\n"),
      "examples/nolimit.json": pod("nolimit", { limit: false }),
      "policy/main.rego": POLICY,
    });
    [world.dev, world.browser] = await Promise.all([startDev(folder, DEV_ARGS), launchBrowser()]);
    const page = await world.browser.newPage({ viewport: { width: 1280, height: 800 } });
    page.on("pageerror", (error) => mishaps.push(error.message));
    page.on("console", (line) => /Security Policy|Trusted/.test(line.text()) && mishaps.push(line.text()));
    page.on("request", (sent) => new URL(sent.url()).hostname !== "127.0.0.1" && mishaps.push(sent.url()));
    page.on("response", async (response) => world.received.push(await response.text().catch(() => "")));
    await page.goto(world.dev.ready.dashboard);
    world.page = page;
  });
  afterEach(() => expect(mishaps.splice(0)).toEqual([]));
  afterAll(() => Promise.all([world.browser?.close(), world.dev?.stop()]));
  return world;
}

/** For `await textOf(locator).toContain(…)`, which waits until it holds. */
export function textOf(locator) {
  return expect.poll(async () => (await locator.allInnerTexts()).join("\n"));
}
