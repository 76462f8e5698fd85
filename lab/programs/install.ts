import { chmodSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { describeError, LabError } from "../system/errors.js";
import { runAfterExit } from "../system/reaper.js";
import { cacheDirectory, type Kit, kitFolders } from "./catalog.js";
import { findExecutable, pathFolders } from "./executables.js";

const underWay = new Map<Kit, Promise<void>>();

/** Installs a kit into the user's cache. Callers in one process share one install. */
export function installKit(kit: Kit): Promise<void> {
  const install = underWay.get(kit) ?? stageAndPublish(kit).finally(() => underWay.delete(kit));
  underWay.set(kit, install);
  return install;
}

/**
 * Each install works in a folder of its own and renames finished programs into place. So two at once need
 * no lock, and one that is cut short leaves nothing that a lookup could find.
 */
async function stageAndPublish(kit: Kit): Promise<void> {
  // conda-forge has both etcd and kube-apiserver for this platform alone.
  const suitsConda = process.platform === "linux" && process.arch === "x64";
  const micromamba = suitsConda ? findExecutable("micromamba", pathFolders()) : undefined;
  const staging = createStagingFolder();
  const withdraw = runAfterExit(["rm", "-rf", "--", staging]);
  try {
    const files = micromamba
      ? await (await import("./conda.js")).stageFromConda(micromamba, kit, staging)
      : await (await import("./releases.js")).stageFromRelease(kit, staging);
    const absent = files.find((file) => !existsSync(file));
    if (absent)
      throw new LabError(`The download holds no ${basename(absent)}.`, "Check the mirror, if you use one.");

    const folder = kitFolders(kit)[micromamba ? "conda" : "release"];
    mkdirSync(folder, { recursive: true });
    for (const file of files) {
      chmodSync(file, 0o755);
      renameSync(file, join(folder, basename(file)));
    }
  } finally {
    rmSync(staging, { recursive: true, force: true });
    withdraw();
  }
}

function createStagingFolder(): string {
  try {
    mkdirSync(cacheDirectory(), { recursive: true });
    return mkdtempSync(join(cacheDirectory(), "installing-"));
  } catch (error) {
    throw new LabError(
      `Cannot install into ${cacheDirectory()}: ${describeError(error).message}`,
      "Set XDG_CACHE_HOME to a folder that you can write to.",
    );
  }
}
