import type { HookSpec } from "../authoring/hook-spec.js";
import type { Manifest } from "../cluster/objects.js";
import type { BackendFactory } from "../server/backend.js";
import { closeBackends, startBackends } from "./backends.js";
import { readSetup } from "./folders.js";

/** Loads backends just long enough to learn their hooks and their set-up objects. */
export async function inspectBackends(
  factories: readonly BackendFactory[],
): Promise<{ hooks: HookSpec[]; setup: Manifest[] }> {
  const context = { watch: false, failOpen: false, emit: () => undefined, reloaded: () => undefined };
  const backends = await startBackends(factories, context);
  try {
    return { hooks: backends.flatMap((backend) => backend.hooks), setup: await readSetup(backends) };
  } finally {
    await closeBackends(backends);
  }
}
