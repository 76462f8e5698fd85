import { createAuthority } from "../../pki/authority.js";
import { caBundleOf } from "../../pki/credentials.js";
import { serviceHosts } from "../../pki/hosts.js";
import { issueCertificate } from "../../pki/issue.js";
import { awaitBootstrap } from "../cluster/bootstrap.js";
import { ControlPlane } from "../cluster/control-plane.js";
import type { ExampleResult } from "../session/events.js";
import { describeError } from "../system/errors.js";
import { Teardown } from "../system/teardown.js";
import { type BundleProcess, startBundle } from "./bundle-process.js";
import type { Export } from "./export.js";
import { fileConfiguredHooks } from "./registrations.js";
import {
  judgeCalls,
  probeService,
  register,
  routeToBundle,
  tryExamples,
  validateManifests,
} from "./rehearsal-steps.js";

export interface Check {
  name: string;
  ok: boolean;
  detail: string;
  fix?: string;
}

export interface Rehearsal {
  ok: boolean;
  /** Up to the first that failed. */
  checks: Check[];
  examples: ExampleResult[];
}

/** Tries an export on a disposable apiserver. A failed check is a result: it throws only if it cannot run. */
export async function rehearse(exported: Export): Promise<Rehearsal> {
  const result: Rehearsal = { ok: true, checks: [], examples: [] };
  const check = async (name: string, run: () => Promise<string>): Promise<void> => {
    if (!result.ok) return;
    try {
      result.checks.push({ name, ok: true, detail: await run() });
    } catch (error) {
      const { message: detail, fix } = describeError(error);
      result.checks.push({ name, ok: false, detail, fix });
      result.ok = false;
    }
  };
  const teardown = new Teardown();
  try {
    const authority = await createAuthority();
    const plane = await ControlPlane.launch({ authority });
    teardown.add(() => plane.stop());
    const plan = { ...exported.plan, caBundle: caBundleOf(authority) };
    let bundle: BundleProcess;
    await check("bundle", async () => {
      const hosts = [
        ...serviceHosts(plan.name, plan.namespace),
        ...(fileConfiguredHooks(plan).length > 0 ? ["127.0.0.1"] : []),
      ];
      bundle = await startBundle(
        exported.files,
        await issueCertificate(authority, { hosts }),
        plan.serverArguments,
        teardown,
      );
      return "starts under plain node, away from the project and its packages";
    });
    if (result.ok) await awaitBootstrap(plane.cluster, plane.signal);
    await check("manifests", () => validateManifests(plane.cluster, exported));
    await check("service", async () => {
      await routeToBundle(plane, plan, bundle.port, authority);
      return probeService(plane.cluster, plan, bundle);
    });
    await check("examples", async () => {
      await register(plane.cluster, plan, bundle.port);
      result.examples = await tryExamples(plane.cluster, exported.folders);
      return judgeCalls(plan, result.examples, bundle);
    });
    return result;
  } finally {
    await teardown.run();
  }
}
