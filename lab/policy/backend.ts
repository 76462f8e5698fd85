import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { HookSpec } from "../authoring/hook-spec.js";
import { parseExactly } from "../authoring/large-integers.js";
import { admissionReply, failureReview } from "../authoring/replies.js";
import type { NoticedSave, SaveWatcher } from "../runner/watch.js";
import type { Backend, BackendContext, BackendFactory, Call, Reply } from "../server/backend.js";
import { readSetup } from "../session/folders.js";
import { now } from "../system/clock.js";
import { describeError } from "../system/errors.js";
import { serialQueue } from "../system/serial-queue.js";
import { decideRequest } from "./admission/decide.js";
import { hookFor } from "./admission/hook.js";
import { clusterSurroundings, fixedSurroundings, type Surroundings } from "./admission/surroundings.js";
import { Engine } from "./engine/engine.js";
import { OpaEndedError } from "./engine/opa-server.js";
import type { OpaOptions } from "./engine/workspace.js";
import type { PolicySet } from "./model.js";
import type { Review } from "./review.js";
import { POLICY_FILE } from "./sources/files.js";
import { loadPolicies } from "./sources/load.js";
import { isTestFile } from "./sources/packages.js";

export type PolicyBackendOptions = Pick<OpaOptions, "allowNetwork">;

/** Serves a folder of policies as one validating webhook, and follows saves. */
export function policyBackend(directory: string, options: PolicyBackendOptions = {}): BackendFactory {
  return (context) => new PolicyBackend(directory, options, context).start();
}

class PolicyBackend implements Backend {
  hooks: HookSpec[] = [];
  folders: string[] = [];
  #engine?: Engine;
  #version = 0;
  #isClosed = false;
  #notices: string[] = [];
  #setup?: Promise<Surroundings>;
  #watcher?: SaveWatcher;
  readonly #enqueue = serialQueue();
  readonly #calls = new Set<Promise<unknown>>();
  readonly #retiring: Promise<void>[] = [];

  constructor(
    readonly directory: string,
    readonly options: PolicyBackendOptions,
    readonly context: BackendContext,
  ) {}

  async start(): Promise<Backend> {
    const path = resolve(this.directory);
    const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
    if (isFolder) this.folders = [path];
    try {
      if (this.context.watch) await this.#watch(path, isFolder);
      await this.#enqueue(() => this.#load());
    } catch (error) {
      // A mistake at some line is one that the next save can mend.
      if (this.context.watch && (error as { file?: string }).file) this.#report(error);
      else await this.close().then(() => Promise.reject(error));
    }
    return this;
  }

  async call(call: Call): Promise<Reply> {
    const answer = this.#answer(call);
    this.#calls.add(answer);
    return answer.finally(() => this.#calls.delete(answer));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#watcher?.close();
    await this.#enqueue(() => Promise.all([this.#engine?.close(), ...this.#retiring]));
  }

  async #answer({ hook, body: sent, review, signal }: Call): Promise<Reply> {
    try {
      const surroundings = await this.#surroundings(signal);
      const { request } = parseExactly(sent.toString()) as { request: Partial<Review> };
      const engine = this.#engine;
      const version = this.#version;
      if (!engine) throw new Error("the policies have not loaded");
      const verdict = await decideRequest(engine, request, surroundings, signal).catch(async (error) => {
        if (!(error instanceof OpaEndedError)) throw error;
        return decideRequest(await this.#revive(engine, error), request, surroundings, signal);
      });
      return { status: 200, body: JSON.stringify(admissionReply(review, verdict)), version };
    } catch (error) {
      const { message } = describeError(error);
      const body = JSON.stringify(failureReview(hook, review, message, this.context));
      return { status: 200, body, version: this.#version, failure: { message } };
    }
  }

  /** Starts OPA again, once for all calls, on the last good policies: the folder may be in the middle of an edit. */
  #revive(dead: Engine, error: OpaEndedError): Promise<Engine> {
    return this.#enqueue(async () => {
      if (this.#isClosed) throw error;
      if (this.#engine && this.#engine !== dead) return this.#engine;
      const engine = this.#startEngine(dead.set);
      await engine.server;
      this.#engine = engine;
      await dead.close();
      this.context.emit({ event: "notice", message: `${error.message} It has been started again.` });
      return engine;
    });
  }

  #startEngine(set: PolicySet): Engine {
    const onPrint = (text: string): void => this.context.emit({ event: "output", stream: "stdout", text });
    return Engine.start(set, "admission", { ...this.options, onPrint });
  }

  async #watch(path: string, isFolder = false): Promise<void> {
    const { SaveWatcher } = await import("../runner/watch.js");
    this.#watcher = new SaveWatcher(
      (save) => this.#reload(save),
      (error) => this.#report(error),
    );
    // The lab itself follows `setup.yaml` and `examples/`.
    const isTheLabs = (file: string): boolean =>
      /^\/(setup\.ya?ml$|examples\/(?!.*\.rego$))/i.test(file.slice(path.length));
    const filter = (file: string): boolean => POLICY_FILE.test(file) && !isTestFile(file) && !isTheLabs(file);
    await this.#watcher.follow(isFolder ? { folders: [path], filter } : { files: [path] });
  }

  #reload(save: NoticedSave): void {
    this.#enqueue(() => this.#load()).then(
      () => this.context.reloaded({ ...save, version: this.#version, loadedAt: now() }),
      (error) => this.#report(error),
    );
  }

  /** A replay has no cluster, so the objects of `setup.yaml` stand in for it. */
  async #surroundings(signal: AbortSignal): Promise<Surroundings> {
    if (this.context.cluster) return clusterSurroundings(await this.context.cluster, signal);
    this.#setup ??= readSetup([this]).then((found) => fixedSurroundings(found.map(({ object }) => object)));
    return this.#setup;
  }

  /** The old policies answer until the new ones have compiled, and stay when they do not. */
  async #load(): Promise<void> {
    const set = loadPolicies(this.directory);
    const previous = this.#engine;
    const engine = (await previous?.updated(set, "admission")) ?? this.#startEngine(set);
    await engine.server;
    this.#engine = engine;
    this.#version++;
    this.hooks = [hookFor(engine.groups)];
    if (previous && previous.server !== engine.server) {
      this.#retiring.push(Promise.allSettled(this.#calls).then(() => previous.close()));
    }
    for (const message of set.notices)
      if (!this.#notices.includes(message)) this.context.emit({ event: "notice", message });
    this.#notices = set.notices;
  }

  #report(error: unknown): void {
    const problem = describeError(error);
    const { file, line } = error as { file?: string; line?: number };
    // The event has the place in fields of its own, and whoever shows it puts that first.
    const prefix = `${file}:${line}: `;
    if (problem.message.startsWith(prefix)) problem.message = problem.message.slice(prefix.length);
    this.context.emit({ event: "error", during: "load", ...problem, file: file && resolve(file), line });
  }
}
