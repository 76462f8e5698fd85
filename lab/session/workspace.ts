import { checkDistinct } from "../authoring/collect.js";
import type { HookSpec } from "../authoring/hook-spec.js";
import { stringifyExactly } from "../authoring/large-integers.js";
import { rememberSecrets, scrubValue } from "../calls/secrets.js";
import { applyManifests } from "../cluster/apply.js";
import { awaitBootstrap } from "../cluster/bootstrap.js";
import { type KubeObject, type Manifest, nameOf } from "../cluster/objects.js";
import type { Registrar } from "../registration/registrar.js";
import { SaveWatcher } from "../runner/watch.js";
import type { Backend, BackendContext, BackendFactory, Call, Reply } from "../server/backend.js";
import { now } from "../system/clock.js";
import { describeError, LabError } from "../system/errors.js";
import { serialQueue } from "../system/serial-queue.js";
import type { TrialPlace } from "../trial/trial.js";
import { closeBackends, startBackends } from "./backends.js";
import type { EventStream, Save } from "./events.js";
import { Examples } from "./examples.js";
import { exampleFolders, readSetup, watchTargetOf } from "./folders.js";

/** What the hooks are put into effect with. It exists only once the cluster answers. */
export interface Stage extends TrialPlace {
  registrar: Registrar;
}

export interface WorkspaceOptions extends Pick<BackendContext, "watch" | "failOpen" | "kubeconfig"> {
  events: EventStream;
  stage: Promise<Stage>;
}

/** The user's code and the files beside it: loads them, puts them into effect, and follows their saves. */
export class Workspace {
  readonly #inTurn = serialQueue();
  readonly #watcher = new SaveWatcher(
    ({ savedAt }) => this.#afterSave((stage) => this.#refresh(stage, savedAt)),
    (error) => this.#report(error),
  );
  #backends: Backend[] = [];
  #examples?: Examples;
  /** The last applied form of each set-up object, by kind, namespace and name. */
  readonly #applied = new Map<string, string>();
  #isClosed = false;

  constructor(private readonly options: WorkspaceOptions) {}

  get hooks(): HookSpec[] {
    return this.#backends.flatMap((backend) => backend.hooks);
  }

  get exampleFolders(): string[] {
    return exampleFolders(this.#backends);
  }

  findHook(path: string): HookSpec | undefined {
    return this.hooks.find((hook) => hook.path === path);
  }

  /** Straight to the code that decides, past faults and the call log. */
  async call(call: Call): Promise<Reply> {
    const backend = this.#backends.find(({ hooks }) => hooks.some(({ path }) => path === call.hook.path));
    if (!backend) throw new LabError(`No hook is served at ${call.hook.path} any more.`);
    return backend.call(call);
  }

  /** Serves these backends in place of the present ones. Resolves once their hooks are in effect. */
  use(factories: readonly BackendFactory[]): Promise<void> {
    return this.#inTurn(async () => {
      const backends = await this.#start(factories);
      const retired = this.#backends;
      this.#backends = backends;
      try {
        if (this.options.watch) await this.#watcher.follow(watchTargetOf(backends));
        const stage = await this.options.stage;
        // The retired hooks must not stand in the way of the new set-up.
        await stage.registrar.register([]);
        this.#applied.clear();
        this.#examples = new Examples(stage, this.options.events);
        await this.#refresh(stage, now());
      } finally {
        await closeBackends(retired);
      }
    });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#watcher.close();
    await closeBackends(this.#backends.splice(0));
  }

  async #start(factories: readonly BackendFactory[]): Promise<Backend[]> {
    const { events, stage, watch, failOpen, kubeconfig } = this.options;
    const cluster = stage.then(({ cluster }) => cluster);
    // `use` reports a cluster that does not come up.
    cluster.catch(() => undefined);
    const backends = await startBackends(factories, (backend) => ({
      watch,
      failOpen,
      kubeconfig,
      cluster,
      emit: (event) => events.emit(scrubValue(event.event === "error" ? { ...event, backend } : event)),
      reloaded: (save) => this.#afterSave((stage) => this.#reloaded(stage, backend, save)),
    }));
    if (!this.#isClosed) return backends;
    await closeBackends(backends);
    throw new LabError("The lab has stopped.");
  }

  /** Reads the files beside the code, and brings the cluster into line with them. */
  async #refresh(stage: Stage, since: number): Promise<void> {
    await this.#examples?.read(this.exampleFolders);
    await this.#applySetup(stage, await readSetup(this.#backends));
    await this.#register(stage);
    const examples = (await this.#examples?.tryAll(since)) ?? [];
    this.options.events.emit({ event: "examples", examples });
  }

  async #reloaded(stage: Stage, backend: number, save: Save): Promise<void> {
    const { files, version, savedAt, noticedAt, loadedAt } = save;
    await this.#applySetup(
      stage,
      this.#backends.flatMap((backend) => backend.setup ?? []),
    );
    await this.#register(stage);
    const inEffectMs = now() - savedAt;
    const examples = (await this.#examples?.tryAll(savedAt)) ?? [];
    this.options.events.emit({
      event: "reload",
      backend,
      files,
      version,
      noticeMs: noticedAt - savedAt,
      loadMs: loadedAt - noticedAt,
      ms: (examples.find(({ changed }) => changed) ?? examples[0])?.ms ?? inEffectMs,
      examples,
    });
  }

  async #applySetup({ cluster, controlPlane }: Stage, manifests: readonly Manifest[]): Promise<void> {
    const keyOf = (object: KubeObject): string =>
      `${object.kind}/${object.metadata?.namespace}/${nameOf(object)}`;
    const fresh = manifests.filter(
      ({ object }) => this.#applied.get(keyOf(object)) !== stringifyExactly(object),
    );
    if (!controlPlane || fresh.length === 0) return;
    for (const { object } of fresh) rememberSecrets(object);
    await applyManifests(cluster, fresh);
    for (const { object } of fresh) this.#applied.set(keyOf(object), stringifyExactly(object));
    // Whoever sets up roles is about to act as a user, who needs the built-in ones as well.
    if (fresh.some(({ object }) => object.apiVersion.startsWith("rbac."))) await awaitBootstrap(cluster);
  }

  #register({ registrar }: Stage): Promise<void> {
    checkDistinct(this.hooks, "the lab");
    return registrar.register(this.hooks);
  }

  #afterSave(task: (stage: Stage) => Promise<void>): void {
    this.#inTurn(async () => task(await this.options.stage)).catch((error) => this.#report(error));
  }

  #report(error: unknown): void {
    if (this.#isClosed) return;
    this.options.events.emit(scrubValue({ event: "error", during: "register", ...describeError(error) }));
  }
}
