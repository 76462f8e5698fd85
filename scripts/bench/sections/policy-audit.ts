import { setTimeout as delay } from "node:timers/promises";
import { execa } from "execa";
import { createObject } from "../../../lab/cluster/apply.js";
import type { KubeObject } from "../../../lab/cluster/objects.js";
import { parseManifests } from "../../../lab/manifests/parse.js";
import type { AuditEvent } from "../../../lab/policy/events.js";
import type { Lab } from "../../../lab/session/lab.js";
import { openLab } from "../../../lab/session/open-lab.js";
import { LabError } from "../../../lab/system/errors.js";
import { CLI, packageFile } from "../../../lab/system/package-files.js";
import { createScratchDirectory } from "../../../lab/system/scratch-directory.js";
import type { Figure } from "../figure.js";
import { residentMiB } from "../memory.js";
import { deployment, NAMESPACES } from "../policy/fixtures.js";

const OBJECTS = 20_000;
const WRITERS = 16;

/** Audits Deployments on a real apiserver with build/policies, and watches the memory of hooklab and OPA together. */
export async function measure(): Promise<Figure[]> {
  const scratch = createScratchDirectory();
  const lab = await openLab({ directory: scratch.path, backends: [], port: 0, controllers: false });
  try {
    await fill(lab);
    const args = [CLI, "policy", "audit", "--json", "--policy", packageFile("build/policies")];
    const audit = execa(process.execPath, args, { cwd: scratch.path, reject: false });
    let peak = 0;
    while (audit.exitCode === null && audit.signalCode === null) {
      peak = Math.max(peak, await residentMiB(audit.pid));
      await delay(25);
    }
    const { stdout, stderr, durationMs } = await audit;
    if ((JSON.parse(stdout) as AuditEvent).objects !== OBJECTS)
      throw new LabError(`The audit missed objects. ${stderr}`);
    const name = `\`policy audit\`, ${OBJECTS.toLocaleString("en")} objects`;
    return [
      { name: `${name}: peak memory with OPA`, ours: peak, unit: "MiB", target: { atMost: 500 } },
      { name: `${name}: time`, ours: durationMs, unit: "ms" },
    ];
  } finally {
    await lab.close();
    scratch.remove();
  }
}

async function fill({ cluster }: Lab): Promise<void> {
  const create = async (object: KubeObject): Promise<void> => {
    const { ok, message } = await createObject(cluster, object);
    if (!ok) throw new LabError(message);
  };
  for (const name of NAMESPACES) await create({ apiVersion: "v1", kind: "Namespace", metadata: { name } });
  let next = 0;
  const write = async (): Promise<void> => {
    while (next < OBJECTS)
      for (const { object } of parseManifests(deployment(next++), "fixture")) await create(object);
  };
  await Promise.all(Array.from({ length: WRITERS }, write));
}
