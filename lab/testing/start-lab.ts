import { join } from "node:path";
import { fieldsOf } from "../authoring/json.js";
import type { KubernetesObject } from "../authoring/wire.js";
import { applyObject, type WriteOptions } from "../cluster/apply.js";
import { awaitBootstrap } from "../cluster/bootstrap.js";
import type { KubeObject } from "../cluster/objects.js";
import type { FaultRequest } from "../faults/request.js";
import type { FaultName } from "../faults/table.js";
import { readManifests } from "../manifests/read.js";
import { requirePrograms } from "../programs/programs.js";
import { type CallEvent, EventStream } from "../session/events.js";
import type { Lab } from "../session/lab.js";
import { LabError } from "../system/errors.js";
import { createScratchDirectory } from "../system/scratch-directory.js";
import { pathOf } from "./files.js";

type Path = string | URL;

export interface StartOptions {
  /** Let an admission handler that throws allow. */
  failOpen?: boolean;
  /** Also run kube-controller-manager, so that Deployments make Pods. */
  controllers?: boolean;
}

export type FaultOptions = Omit<FaultRequest, "name">;

const FAULT_OPTIONS: string[] = [
  "hook",
  "once",
  "rate",
  "seed",
  "forMs",
  "delayMs",
] satisfies (keyof FaultOptions)[];

export interface Applied {
  allowed: boolean;
  /** The apiserver's HTTP status. */
  status: number;
  /** The apiserver's words for a refusal. */
  message: string;
  warnings: string[];
  /** As the apiserver returned it, with patches and defaults. Absent after a refusal. */
  object?: KubernetesObject;
}

/** Starts a real, empty apiserver that calls the webhooks in these files or folders. */
export async function startLab(paths: Path | Path[] = ".", options: StartOptions = {}): Promise<TestLab> {
  // Tests that need no cluster should not pay for loading one.
  const [{ openLab }, { moduleBackend }] = await Promise.all([
    import("../session/open-lab.js"),
    import("../runner/module-backend.js"),
  ]);
  const backends = [moduleBackend([paths].flat().map(pathOf))];
  const events = new EventStream();
  events.subscribe((event) => {
    if (event.event === "output") console[event.stream === "stderr" ? "error" : "log"](event.text);
    else if (event.event === "error") console.error(event.stack ?? event.message);
  });
  // A folder of its own lets any number of tests run beside each other and beside `hooklab dev`.
  const scratch = createScratchDirectory();
  try {
    const { failOpen, controllers = false } = options;
    const lab = await openLab({ directory: scratch.path, backends, events, port: 0, failOpen, controllers });
    return new TestLab(lab, scratch.remove);
  } catch (error) {
    scratch.remove();
    throw error;
  }
}

export class TestLab implements AsyncDisposable {
  /** Each call that a hook has answered, redacted as in the call log. Empty it with `calls.length = 0`. */
  readonly calls: CallEvent[] = [];
  /** The path of the admin's kubeconfig. */
  readonly kubeconfig: string;
  readonly #lab: Lab;
  readonly #cleanUp: () => void;

  /** Use `startLab`. */
  constructor(lab: Lab, cleanUp: () => void) {
    this.#lab = lab;
    this.#cleanUp = cleanUp;
    this.kubeconfig = lab.kubeconfig;
    lab.events.subscribe((event) => {
      if (event.event === "call") this.calls.push(event);
    });
  }

  /**
   * Creates or updates an object, or those in an array, file or folder up to the first that is refused.
   * A refusal is a result and not an error. The result is that of the last object sent.
   */
  async apply(
    source: object | string,
    options: Pick<WriteOptions, "dryRun" | "namespace"> = {},
  ): Promise<Applied> {
    const isPath = typeof source === "string" || source instanceof URL;
    const objects = isPath
      ? (await readManifests([pathOf(source)])).map(({ object }) => object)
      : objectsIn(source);
    let applied: Applied | undefined;
    for (const object of objects) {
      const { ok, status, message, warnings, body } = await applyObject(this.#lab.cluster, object, options);
      applied = {
        allowed: ok,
        status,
        message,
        warnings,
        object: ok ? (body as KubernetesObject) : undefined,
      };
      if (!ok) break;
    }
    if (!applied) throw new LabError(`${isPath ? source : "The list"} holds no objects.`);
    return applied;
  }

  /** Runs the real kubectl as the admin, unless `--token` or `--as` says otherwise. A failure does not throw. */
  async kubectl(
    ...args: string[]
  ): Promise<{ exitCode: number | undefined; stdout: string; stderr: string }> {
    const [{ execa }, { kubectl }] = await Promise.all([
      import("execa"),
      requirePrograms("kubectl"),
      awaitBootstrap(this.#lab.cluster, this.#lab.signal),
    ]);
    const env = {
      KUBECONFIG: this.kubeconfig,
      KUBECACHEDIR: join(this.#lab.stateDirectory, "kubectl-cache"),
    };
    const settings = { env, reject: false, stdin: "ignore", cancelSignal: this.#lab.signal } as const;
    const { exitCode, stdout, stderr } = await execa(kubectl, args, settings);
    return { exitCode, stdout, stderr };
  }

  /** Breaks the webhook as `hooklab fault` does. Resolves once the next request meets the fault. */
  async fault(name: FaultName, options: FaultOptions = {}): Promise<void> {
    const odd = Object.keys(options).find((option) => !FAULT_OPTIONS.includes(option));
    if (odd) throw new TypeError(`fault() has no option "${odd}". It takes ${FAULT_OPTIONS.join(", ")}.`);
    await this.#lab.methods.injectFault({ ...options, name });
  }

  /** Clears one fault, or all. Resolves once the next request no longer meets it. */
  async clearFaults(name?: FaultName): Promise<void> {
    await this.#lab.methods.clearFaults({ name });
  }

  /** Ends every process and removes every file of this lab. That also happens if the test process dies. */
  async close(): Promise<void> {
    await this.#lab.close().finally(this.#cleanUp);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

function objectsIn(source: unknown): KubeObject[] {
  const { apiVersion, kind, items } = fieldsOf(source);
  if (Array.isArray(source)) return source.flatMap(objectsIn);
  if (kind === "List") return objectsIn(items ?? []);
  if (typeof apiVersion === "string" && typeof kind === "string") return [source as KubeObject];
  throw new TypeError("apply() takes a path, or objects that each have an apiVersion and a kind.");
}
