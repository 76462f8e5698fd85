import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { readManifests } from "../../lab/manifests/read.js";
import { folderWith } from "../support/cli.js";
import { copyOfExample, startDev } from "../support/dev.js";

// Collects garbage while Node is still inside the read that brought a request, as load does by chance.
const COLLECTOR = `const { setFlagsFromString } = require("node:v8");
setFlagsFromString("--expose-gc");
const collect = require("node:vm").runInNewContext("gc");
require("node:diagnostics_channel").subscribe("http.server.request.start", ({ request }) =>
  request.once("end", async () => {
    for (let turn = 0; turn < 3; turn++) await new Promise(process.nextTick).then(collect);
  }));`;

test("the lab outlives a garbage collection in the middle of a reset", async () => {
  const collector = join(folderWith({ "collector.cjs": COLLECTOR }), "collector.cjs");
  const dev = await startDev(copyOfExample("memory-limit"), [], {
    NODE_OPTIONS: `--require ${JSON.stringify(collector)}`,
    // With these, glibc overwrites freed memory, so that using it crashes every time.
    MALLOC_PERTURB_: "165",
    GLIBC_TUNABLES: "glibc.malloc.tcache_count=0",
  });
  onTestFinished(() => dev.stop());

  await dev.run(["fault", "reset"]);
  for (let count = 0; count < 3; count++) {
    expect((await dev.run(["try", "examples/nolimit.yaml"])).stdout).toContain("connection reset by peer");
  }
  // Only a review too large to arrive at once is still being read when the fault meets it.
  const [pod] = await readManifests([join(dev.cwd, "examples/nolimit.yaml")]);
  pod.object.metadata.annotations = { padding: "x".repeat(200_000) };
  for (let count = 0; count < 3; count++) {
    const { stdout } = await dev.run(["try", "-"], JSON.stringify(pod.object));
    expect(stdout).toContain("connection reset by peer");
  }
  await dev.run(["fault", "clear"]);
  expect((await dev.run(["try", "examples/nolimit.yaml"])).stdout).toContain("has no memory limit");
});
