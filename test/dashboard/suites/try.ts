import { it } from "vitest";
import { pod, textOf } from "../world.js";

export async function tryText(world, text: string) {
  await world.show("Try");
  await world.page.getByLabel("Manifest").fill(text);
  await world.page.keyboard.press("Control+Enter");
}

export function trySuite(world) {
  it("gives the cluster's verdict and the hooks in the order called", async () => {
    await tryText(world, pod("both", { limit: false, labels: { owned: "yes" } }));
    const card = world.card("Pod tenant/both");
    await textOf(card).toContain('admission webhook "limits.test.local" denied the request: no memory limit');
    await textOf(card).toMatch(
      /owner\.test\.local\s+mutating\s+patched.*\+\s+owner: .*limits\.test\.local\s+validating\s+denied/s,
    );
  });

  it("says why each other hook was skipped", async () => {
    await tryText(world, pod("elsewhere", { namespace: "default" }));
    await textOf(world.card("Pod default/elsewhere")).toMatch(
      /Other hooks.*limits\.test\.local\s+validating\s+not called\s+[^\n]*academy/s,
    );
  });

  it("reads a manifest as editors save it, and names the line of a broken one", async () => {
    const yaml = "\ufeff---\r\napiVersion: v1\r\nkind: ConfigMap\r\nmetadata:\r\n  name: plain\r\n---\r\n";
    await world.page.getByLabel("Namespace").fill("tenant");
    await tryText(world, yaml);
    await textOf(world.card("ConfigMap tenant/plain")).toContain("allowed");
    await tryText(world, "apiVersion: v1\nKind: Pod\n");
    await textOf(world.card("Results")).toMatch(/manifest:1: .*Spell `?Kind`? as `?kind/s);
    await tryText(world, "# nothing\n");
    await textOf(world.card("Results")).toContain("There is no object to try.");
  });
}
