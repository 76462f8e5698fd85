import { cpSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { createObject } from "../../../lab/cluster/apply.js";
import type { Manifest } from "../../../lab/cluster/objects.js";
import { startDevProcess } from "../../../lab/cycle/dev-process.js";
import type { MatrixReport } from "../../../lab/drills/report.js";
import { faultNamed, matchesSignature } from "../../../lab/faults/table.js";
import { readManifests } from "../../../lab/manifests/read.js";
import { LabError } from "../../../lab/system/errors.js";
import { CLI, packageFile } from "../../../lab/system/package-files.js";
import { createScratchDirectory } from "../../../lab/system/scratch-directory.js";
import type { Figure } from "../figure.js";
import { medians, timeCommand } from "../timing.js";

const ROUNDS = 11;

// One for each way of injecting: into the reply, the listener, the registration, both, and the cluster.
const SAMPLED = ["wrong-uid", "expired-cert", "no-such-host", "expired-ca", "lockout"];

export async function measure(): Promise<Figure[]> {
  const scratch = createScratchDirectory();
  const cwd = scratch.path;
  cpSync(packageFile("build/memory-limit"), cwd, { recursive: true });
  const [{ object }] = (await readManifests([join(cwd, "examples/withlimit.yaml")])) as [Manifest];
  const dev = await startDevProcess(["dev", "--json", "--port", "0"], cwd);
  try {
    const hooklab = (...args: string[]): Promise<number> =>
      timeCommand([process.execPath, CLI, ...args], { cwd });

    /** From the start of the command until the apiserver has answered the next request with the fault's error. */
    const injectToEffect = async (name: string): Promise<number> => {
      const startedAt = performance.now();
      await hooklab("fault", name);
      const { message } = await createObject(dev.cluster, object, { dryRun: true });
      const ms = performance.now() - startedAt;
      if (!matchesSignature(faultNamed(name), message)) throw new LabError(`${name} was not met: ${message}`);
      await hooklab("fault", "clear");
      return ms;
    };
    const figures: Figure[] = [];
    for (const name of SAMPLED) {
      const { ours, help } = await medians(ROUNDS, {
        ours: () => injectToEffect(name),
        help: () => hooklab("--help"),
      });
      figures.push(
        withinThreeTimes(`\`fault ${name}\` until a request meets it`, ours, "`hooklab --help`", help),
      );
    }

    const startedAt = performance.now();
    const { stdout } = await execa(process.execPath, [CLI, "drill", "run", "--matrix", "--json"], { cwd });
    const ms = performance.now() - startedAt;
    const { cells, deliberateMs }: MatrixReport = JSON.parse(stdout);
    const name = `\`drill run --matrix\`, ${cells.filter(({ skipped }) => !skipped).length} cells`;
    return [...figures, withinThreeTimes(name, ms, "its deliberate timeouts and delays", deliberateMs)];
  } finally {
    await dev.stop();
    scratch.remove();
  }
}

function withinThreeTimes(name: string, ours: number, peer: string, value: number): Figure {
  return { name, ours, unit: "ms", peer: { name: peer, value }, target: { within: 3 } };
}
