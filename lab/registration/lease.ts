import { hostname } from "node:os";
import type { ClusterClient } from "../cluster/client.js";
import { errorCode } from "../system/errors.js";
import { CLI } from "../system/package-files.js";
import { runAfterExit } from "../system/reaper.js";
import { ADMISSION_KINDS, configurationsPath, type WebhookConfiguration } from "./configurations.js";
import { OWNER_LABEL, type Owner } from "./owner.js";
import { removeConfigurations } from "./store.js";

const PROCESS = "hooklab/process";
const RENEWED = "hooklab/renewed";

const RENEW_EVERY_MS = 60_000;
// Several missed renewals, and room for clocks that disagree.
const STALE_AFTER_MS = 10 * 60_000;

/** Marks a registration as living only as long as this process. */
export function leaseAnnotations(): Record<string, string> {
  return { [PROCESS]: `${process.pid}@${hostname()}`, [RENEWED]: new Date().toISOString() };
}

/** Whether the lab behind a registration is gone. One made by `register` has no lease and never is. */
export function isStale({ metadata }: WebhookConfiguration): boolean {
  const { [PROCESS]: holder = "", [RENEWED]: renewed } = metadata.annotations ?? {};
  if (renewed === undefined) return false;
  const [pid, host] = holder.split("@");
  return (
    Date.now() - Date.parse(renewed) > STALE_AFTER_MS || (host === hostname() && !isRunning(Number(pid)))
  );
}

/** Keeps an owner's registrations fresh on a shared cluster, and has them removed after any exit. */
export function holdLease(
  cluster: ClusterClient,
  context: string,
  owner: Owner,
): { release(): Promise<void> } {
  const withdraw = runAfterExit([
    process.execPath,
    CLI,
    "unregister",
    `--context=${context}`,
    `--held-by=${leaseAnnotations()[PROCESS]}`,
  ]);
  const timer = setInterval(() => {
    const body = { metadata: { annotations: leaseAnnotations() } };
    // A missed renewal is made up for by the next.
    for (const kind of ADMISSION_KINDS) {
      cluster.request("PATCH", configurationsPath(kind, owner.name), { body }).catch(() => undefined);
    }
  }, RENEW_EVERY_MS).unref();
  return {
    async release() {
      clearInterval(timer);
      await removeConfigurations(cluster, ({ metadata }) => metadata.labels?.[OWNER_LABEL] === owner.id);
      withdraw();
    },
  };
}

export function isHeldBy({ metadata }: WebhookConfiguration, holder: string): boolean {
  return metadata.annotations?.[PROCESS] === holder;
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) !== "ESRCH";
  }
}
