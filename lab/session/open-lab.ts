import { rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { ensureAuthority } from "../../pki/authority.js";
import { openControlServer } from "../control/server.js";
import { ownerOf } from "../registration/owner.js";
import type { BackendFactory } from "../server/backend.js";
import { errorAt } from "../system/errors.js";
import { runAfterExit } from "../system/reaper.js";
import { ensureStateDirectory } from "../system/state-directory.js";
import { Teardown } from "../system/teardown.js";
import { EventStream } from "./events.js";
import type { Lab } from "./lab.js";
import type { SharedSiteOptions } from "./shared-site.js";
import { openOwnSite } from "./site.js";

export interface LabOptions extends Partial<SharedSiteOptions> {
  /** Where `.hooklab/` is kept. */
  directory: string;
  backends: readonly BackendFactory[];
  /** Pass one to hear the lab while it starts. */
  events?: EventStream;
  /** 8443, or a free one if that is taken, unless given. */
  port?: number;
  /** Follow saves. */
  watch?: boolean;
  failOpen?: boolean;
  /** Start kube-controller-manager where it is installed. On by default. */
  controllers?: boolean;
  apiserverFlags?: string[];
}

/** Starts a lab, and resolves once its hooks are in effect. A start that fails leaves nothing behind. */
export async function openLab(options: LabOptions): Promise<Lab> {
  const teardown = new Teardown();
  try {
    const { context, events = new EventStream() } = options;
    const stateDirectory = ensureStateDirectory(options.directory);
    const control = await openControlServer(stateDirectory);
    teardown.add(() => control.close());

    const authority = await ensureAuthority(join(stateDirectory, "pki"));
    const owner = ownerOf(dirname(stateDirectory), "dev");
    const site =
      context === undefined
        ? await openOwnSite(authority, owner, events, options.apiserverFlags)
        : await (await import("./shared-site.js")).openSharedSite(authority, owner, events, {
            ...options,
            context,
          });
    teardown.add(() => site.close());

    const kubeconfig = join(stateDirectory, "kubeconfig");
    rmSync(kubeconfig, { force: true });
    await writeFile(kubeconfig, site.kubeconfig, { mode: 0o600 }).catch((error) => {
      throw errorAt(kubeconfig, error);
    });
    // The lab's own token dies with its cluster, but a context's credentials must not linger.
    const withdraw = context === undefined ? undefined : runAfterExit(["rm", "-f", "--", kubeconfig]);
    teardown.add(() => {
      rmSync(kubeconfig, { force: true });
      rmSync(join(stateDirectory, "kubectl-cache"), { recursive: true, force: true });
      withdraw?.();
    });

    // The apiserver needs half a second to start. Everything else is imported while it does.
    const { assembleLab } = await import("./assemble.js");
    const lab = await assembleLab(options, { stateDirectory, kubeconfig, events, authority, site, teardown });
    control.serve(lab.methods);
    return lab;
  } catch (error) {
    await teardown.run().catch(() => undefined);
    throw error;
  }
}
