import { cpSync } from "node:fs";
import { startDevProcess } from "../../../lab/cycle/dev-process.js";
import { requirePrograms } from "../../../lab/programs/programs.js";
import { packageFile } from "../../../lab/system/package-files.js";
import { createScratchDirectory } from "../../../lab/system/scratch-directory.js";
import type { Figure } from "../figure.js";
import { CLI, medians, timeCommand } from "../timing.js";

const ROUNDS = 11;
const POD = "examples/elsewhere.yaml";

/** No other tool answers these questions, so each stands beside the first command of a search by hand. */
export async function measure(): Promise<Figure[]> {
  const { kubectl } = await requirePrograms("kubectl");
  const scratch = createScratchDirectory();
  const cwd = scratch.path;
  cpSync(packageFile("build/memory-limit"), cwd, { recursive: true });
  const dev = await startDevProcess(["dev", "--json", "--port", "0"], cwd);
  try {
    const hooklab = (...args: string[]): Promise<number> =>
      timeCommand([process.execPath, CLI, ...args], { cwd });
    const byHand = (...args: string[]): Promise<number> =>
      timeCommand([kubectl, "--kubeconfig", dev.ready.kubeconfig, "--cache-dir=cache", ...args], { cwd });
    const ms = await medians(ROUNDS, {
      doctor: () => hooklab("doctor"),
      list: () => byHand("get", "validatingwebhookconfigurations", "-o", "yaml"),
      why: () => hooklab("why", POD),
      dryRun: () => byHand("apply", "--dry-run=server", "-f", POD),
      explain: () => hooklab("explain", "x509: certificate signed by unknown authority"),
      help: () => hooklab("--help"),
    });
    const figure = (name: string, ours: number, peer: string, value: number): Figure => ({
      name,
      ours,
      unit: "ms",
      peer: { name: peer, value },
    });
    return [
      figure(
        "`doctor`, one healthy hook",
        ms.doctor,
        "`kubectl get validatingwebhookconfigurations`",
        ms.list,
      ),
      figure("`why`, one Pod", ms.why, "`kubectl apply --dry-run=server`", ms.dryRun),
      figure("`explain`", ms.explain, "`hooklab --help`", ms.help),
    ];
  } finally {
    await dev.stop();
    scratch.remove();
  }
}
