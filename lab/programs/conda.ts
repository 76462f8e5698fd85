import { renameSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { LabError } from "../system/errors.js";
import { runAfterExit } from "../system/reaper.js";
import { type Kit, type ProgramName, VERSIONS } from "./catalog.js";
import { startProgress } from "./progress.js";

const CONDA_KITS: Record<Kit, { packages: string[]; programs: ProgramName[] }> = {
  "control-plane": {
    packages: [
      `kubernetes-server=${VERSIONS.condaKubernetes}`,
      `kubernetes-client=${VERSIONS.condaKubernetes}`,
      `etcd=${VERSIONS.condaEtcd}`,
    ],
    // The apiserver is published last: whoever finds it also finds its companions.
    programs: ["kube-controller-manager", "kubectl", "etcd", "kube-apiserver"],
  },
  opa: { packages: [`opa=${VERSIONS.opa}`], programs: ["opa"] },
};

/** Has micromamba fetch and verify a kit. Returns the paths of its programs. */
export async function stageFromConda(micromamba: string, kit: Kit, staging: string): Promise<string[]> {
  const { packages, programs } = CONDA_KITS[kit];
  const prefix = join(staging, "environment");
  // The programs are statically linked: they need no dependency, and run outside the environment.
  const flags = ["--yes", "--no-deps", "--prefix", prefix, "--override-channels", "-c", "conda-forge"];
  const subprocess = execa(micromamba, ["create", ...flags, ...packages], {
    stdin: "ignore",
    reject: false,
  });
  const withdraw = runAfterExit(["kill", "-s", "KILL", String(subprocess.pid)]);
  const progress = startProgress(
    `Installing ${packages.join(", ")} from conda-forge`,
    packages.length,
    "packages",
  );
  for await (const line of subprocess) if (line.startsWith("Linking ")) progress.advance(1);
  const result = await subprocess;
  progress.stop();
  withdraw();
  if (result.failed) {
    throw new LabError(
      `micromamba could not install ${packages.join(", ")}:\n${result.stderr || result.shortMessage}`,
      "Check the network and run again. Without micromamba on PATH, hooklab takes the official releases instead.",
    );
  }
  renameSync(join(prefix, "bin"), join(staging, "bin"));
  // Otherwise the passing environment would stay in the user's list of environments.
  await execa(micromamba, ["env", "remove", "--yes", "--prefix", prefix], { stdin: "ignore", reject: false });
  return programs.map((name) => join(staging, "bin", name));
}
