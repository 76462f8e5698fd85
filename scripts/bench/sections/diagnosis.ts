import { cpSync } from "node:fs";
import { startDevProcess } from "../../../lab/cycle/dev-process.js";
import { CLI, packageFile } from "../../../lab/system/package-files.js";
import { createScratchDirectory } from "../../../lab/system/scratch-directory.js";
import type { Figure } from "../figure.js";
import { medians, timeCommand } from "../timing.js";

const ROUNDS = 11;

/** No peer answers these questions, so the figures stand alone. */
export async function measure(): Promise<Figure[]> {
  const scratch = createScratchDirectory();
  const cwd = scratch.path;
  cpSync(packageFile("build/memory-limit"), cwd, { recursive: true });
  const dev = await startDevProcess(["dev", "--json", "--port", "0"], cwd);
  const hooklab = (...args: string[]): Promise<number> =>
    timeCommand([process.execPath, CLI, ...args], { cwd });
  try {
    const times = await medians(ROUNDS, {
      "`doctor`, one healthy hook": () => hooklab("doctor"),
      "`why`, one Pod": () => hooklab("why", "examples/elsewhere.yaml"),
      "`explain`": () => hooklab("explain", "x509: certificate signed by unknown authority"),
    });
    return Object.entries(times).map(([name, ours]) => ({ name, ours, unit: "ms" }));
  } finally {
    await dev.stop();
    scratch.remove();
  }
}
