import { caBundleOf } from "../../pki/credentials.js";
import type { HookSpec } from "../authoring/hook-spec.js";

/** A hook, and how the apiserver reaches it. */
export interface Target<Spec extends HookSpec = HookSpec> {
  hook: Spec;
  /** With the hook's path. */
  url: string;
  /** PEM, not yet base64. */
  caBundle: string;
}

export function targetsAt(hooks: readonly HookSpec[], baseUrl: string, caBundle: string): Target[] {
  return hooks.map((hook) => ({ hook, url: baseUrl.replace(/\/$/, "") + hook.path, caBundle }));
}

export function ofKind<Kind extends HookSpec["kind"]>(
  targets: readonly Target[],
  ...kinds: Kind[]
): Target<HookSpec & { kind: Kind }>[] {
  return targets.filter((target): target is Target<HookSpec & { kind: Kind }> =>
    kinds.includes(target.hook.kind as Kind),
  );
}

export function clientConfigOf({ url, caBundle }: Target): { url: string; caBundle: string } {
  return { url, caBundle: caBundleOf({ cert: caBundle }) };
}
