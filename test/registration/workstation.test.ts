import { chmodSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { locateWorkstation } from "../../lab/registration/workstation.js";
import { folderWith } from "../support/cli.js";

/** No Docker engine is needed: a stand-in prints the network's gateways. */
function dockerPrints(gateways: string) {
  const folder = folderWith({ docker: `#!/bin/sh\necho '${gateways}'` });
  chmodSync(join(folder, "docker"), 0o755);
  vi.stubEnv("PATH", folder);
}
afterEach(() => vi.unstubAllEnvs());

// Loopback plays a bridge that is this machine's; 192.0.2.1 plays one inside Docker Desktop's VM.
test.each([
  ["kind-kind", "fc00::1 127.0.0.1", "127.0.0.1"],
  ["kind-kind", "192.0.2.1", "host.docker.internal"],
  ["k3d-dev", "127.0.0.1", "host.k3d.internal"],
  ["docker-desktop", "", "host.docker.internal"],
  ["minikube", "", "host.minikube.internal"],
  ["anything-else", "", "127.0.0.1"],
])("%s with gateways %j is told to call %s", async (context, gateways, host) => {
  dockerPrints(gateways);
  expect(await locateWorkstation(context, "https://127.0.0.1:6443")).toEqual({ host, address: "127.0.0.1" });
});
