import { cpSync, mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createObject } from "../../../lab/cluster/apply.js";
import type { KubeObject } from "../../../lab/cluster/objects.js";
import { type DevProcess, startDevProcess } from "../../../lab/cycle/dev-process.js";
import { formatYaml } from "../../../lab/manifests/yaml.js";
import { counted } from "../../../lab/output/counted.js";
import { requirePrograms } from "../../../lab/programs/programs.js";
import { LabError } from "../../../lab/system/errors.js";
import { CLI, packageFile } from "../../../lab/system/package-files.js";
import { createScratchDirectory } from "../../../lab/system/scratch-directory.js";
import type { Figure } from "../figure.js";
import { timePlainStart } from "../plain-control-plane.js";
import { medians, timeCommand } from "../timing.js";

/** Starting and stopping the lab, and the commands that are run beside it. */
export async function measure(): Promise<Figure[]> {
  const scratch = createScratchDirectory();
  const newProject = (): string => {
    const folder = mkdtempSync(join(scratch.path, "project-"));
    cpSync(packageFile("build/memory-limit"), folder, { recursive: true });
    return folder;
  };
  try {
    const help = await medians(31, {
      ours: () => timeCommand([process.execPath, CLI, "--help"]),
      node: () => timeCommand([process.execPath, "-e", "0"]),
    });
    const start = await medians(9, { ours: () => timeFirstDecision(newProject()), plain: timePlainStart });
    return [
      {
        name: "`hooklab --help`",
        ours: help.ours,
        unit: "ms",
        peer: { name: "`node -e 0`", value: help.node },
        target: { within: 2 },
      },
      {
        name: "Start to first decision, in a new folder",
        ours: start.ours,
        unit: "ms",
        peer: { name: "etcd, then the apiserver's `/readyz`", value: start.plain },
        target: { faster: 2 },
      },
      ...(await measureBesideLab(newProject())),
    ];
  } finally {
    scratch.remove();
  }
}

function startDev(folder: string): Promise<DevProcess> {
  return startDevProcess(["dev", "--json", "--port", "0"], folder);
}

async function timeFirstDecision(folder: string): Promise<number> {
  const startedAt = performance.now();
  const dev = await startDev(folder);
  const { message } = await createObject(dev.cluster, barePod("first"), { dryRun: true });
  const ms = performance.now() - startedAt;
  await dev.stop();
  if (!message.includes("denied the request")) throw new LabError(`The first Pod was not denied: ${message}`);
  return ms;
}

async function measureBesideLab(cwd: string): Promise<Figure[]> {
  const { kubectl } = await requirePrograms("kubectl");
  const dev = await startDev(cwd);
  const figures: Figure[] = [];
  try {
    for (const count of [1, 200]) {
      writeFileSync(
        join(cwd, "pods.yaml"),
        formatYaml(Array.from({ length: count }, (_, index) => barePod(`pod-${index}`))),
      );
      const flags = `--cache-dir=cache apply --dry-run=server -f pods.yaml`.split(" ");
      const { ours, peer } = await medians(count === 1 ? 15 : 3, {
        ours: () => timeCommand([process.execPath, CLI, "try", "pods.yaml"], { cwd }, 1),
        peer: () => timeCommand([kubectl, "--kubeconfig", dev.ready.kubeconfig, ...flags], { cwd }, 1),
      });
      const name = `\`try\`, ${counted(count, "Pod")}`;
      figures.push({
        name,
        ours,
        unit: "ms",
        peer: { name: "`kubectl apply --dry-run=server`", value: peer },
        target: { faster: 2 },
      });
    }
  } finally {
    const interruptedAt = performance.now();
    await dev.stop();
    figures.push({
      name: "Ctrl-C until `dev` has ended",
      ours: performance.now() - interruptedAt,
      unit: "ms",
      target: { atMost: 2000 },
    });
  }
  return figures;
}

function barePod(name: string): KubeObject {
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name, namespace: "tenant" },
    spec: { containers: [{ name: "app", image: "nginx" }] },
  };
}
