import { requirePrograms } from "../../lab/programs/programs.js";
import { createScratchDirectory } from "../../lab/system/scratch-directory.js";

export default async function setup(project) {
  // Once, here, so that no worker spends its time limit on a download.
  await requirePrograms("kube-apiserver", "etcd", "kubectl", "opa");
  // Tests hand folders below this one to labs as TMPDIR. Under macOS's own they would be too long for sockets.
  const scratch = createScratchDirectory(process.platform === "darwin" ? "/tmp" : undefined);
  project.provide("scratchRoot", scratch.path);
  return scratch.remove;
}
