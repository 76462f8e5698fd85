import { isDeepStrictEqual } from "node:util";
import { type HookSpec, isAdmissionSpec } from "../authoring/hook-spec.js";
import type { ClusterClient } from "../cluster/client.js";
import type { ControlPlane } from "../cluster/control-plane.js";
import type { EventStream } from "../session/events.js";
import { LabError } from "../system/errors.js";
import { serialQueue } from "../system/serial-queue.js";
import { type AdmissionOptions, registerAdmission } from "./admission.js";
import { configureApiserver } from "./apiserver-settings.js";
import { storeConversion } from "./conversion.js";
import { clientConfigOf, ofKind, type Target, targetsAt } from "./target.js";

export interface RegistrarOptions {
  cluster: ClusterClient;
  /** Absent on a cluster that is not the lab's own. */
  controlPlane?: ControlPlane;
  events: EventStream;
  url: string;
  caBundle: string;
  admission(): AdmissionOptions;
}

/** Changes what is registered for a hook: its URL, its CA bundle, or options such as `failurePolicy`. */
export type Adjustment = (target: Target) => Target;

/** Keeps the cluster in step with the hooks. Each method resolves once its change is in effect. */
export class Registrar {
  readonly #inTurn = serialQueue();
  readonly #adjustments = new Set<Adjustment>();
  #hooks: readonly HookSpec[] = [];
  /** Unknown after a failure, so that the next change writes everything. */
  #registered: Target[] | undefined = [];
  #hasServed = false;
  #conversions: Target<HookSpec & { kind: "converting" }>[] = [];

  constructor(private readonly options: RegistrarOptions) {}

  /** What the apiserver is told, with adjustments applied. */
  get targets(): Target[] {
    const { url, caBundle } = this.options;
    return [...this.#adjustments].reduce(
      (all, adjust) => all.map(adjust),
      targetsAt(this.#hooks, url, caBundle),
    );
  }

  register(hooks: readonly HookSpec[]): Promise<void> {
    this.#hooks = hooks;
    return this.#sync();
  }

  /** Applies an adjustment, also to hooks that come later, until the returned function is called. */
  async adjust(adjustment: Adjustment): Promise<() => Promise<void>> {
    const undo = (): Promise<void> => {
      this.#adjustments.delete(adjustment);
      return this.#sync();
    };
    this.#adjustments.add(adjustment);
    await this.#sync().catch(async (error) => {
      await undo();
      throw error;
    });
    return undo;
  }

  /** Writes everything again, undoing changes that were made by hand. */
  restore(): Promise<void> {
    return this.#sync({ everything: true });
  }

  #sync({ everything = false } = {}): Promise<void> {
    return this.#inTurn(async () => {
      const { targets } = this;
      const previous = everything ? undefined : this.#registered;
      if (isDeepStrictEqual(targets, previous)) return;
      this.#registered = undefined;
      await this.#configureApiserver(targets);
      await this.#registerConversions(targets, everything);
      await registerAdmission(this.options.cluster, targets, this.options.admission(), previous);
      this.#registered = targets;
      this.#hasServed ||= targets.length > 0;
    });
  }

  async #configureApiserver(targets: Target[]): Promise<void> {
    const { controlPlane, events } = this.options;
    if (!controlPlane) return refuseClusterWide(targets);
    if (!(await configureApiserver(controlPlane, targets))) return;
    const remarks = [
      this.#hasServed && RESTART_REMARK,
      ofKind(targets, "authenticating").length > 0 && TOKEN_CACHE_REMARK,
    ];
    for (const message of remarks) if (message) events.emit({ event: "notice", message });
  }

  async #registerConversions(targets: Target[], everything: boolean): Promise<void> {
    const { cluster } = this.options;
    const wanted = ofKind(targets, "converting");
    for (const { hook } of this.#conversions) {
      if (!wanted.some((target) => target.hook.crd === hook.crd)) await storeConversion(cluster, hook.crd);
    }
    for (const target of wanted) {
      const isInPlace = !everything && this.#conversions.some((known) => isDeepStrictEqual(known, target));
      if (!isInPlace) await storeConversion(cluster, target.hook.crd, clientConfigOf(target));
    }
    this.#conversions = wanted;
  }
}

const RESTART_REMARK = "The apiserver restarted to read its webhook files, and kept its objects.";
const TOKEN_CACHE_REMARK =
  "The apiserver remembers an accepted token for 10 s whatever its flags say, so use a new token to see a change at once.";

/** Only admission hooks can be fenced in by namespace. */
export function refuseClusterWide(targets: readonly Target[]): void {
  const hook = targets.find((target) => !isAdmissionSpec(target.hook))?.hook;
  if (!hook) return;
  throw new LabError(
    `The ${hook.kind} hook "${hook.name}" would act on the whole cluster, so only \`hooklab dev\` on its own cluster registers it.`,
    "For another cluster, `hooklab register --print` shows what to configure.",
  );
}
