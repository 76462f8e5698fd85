import { createPublicKey, randomBytes } from "node:crypto";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Credentials } from "../../pki/credentials.js";
import { issueCertificate } from "../../pki/issue.js";
import { generateKey } from "../../pki/keys.js";
import { findProgram, requirePrograms } from "../programs/programs.js";
import { LabError } from "../system/errors.js";
import { findFreePort } from "../system/free-port.js";
import { poll } from "../system/poll.js";
import { createScratchDirectory, type ScratchDirectory } from "../system/scratch-directory.js";
import { awaitBootstrap, awaitPath, START_LIMIT_MS } from "./bootstrap.js";
import { ClusterClient } from "./client.js";
import { type Component, startComponent } from "./component.js";
import { apiserverFlags, CONTROLLER_MANAGER_FLAGS, ETCD_FLAGS, ETCD_SOCKET } from "./flags.js";
import { type Access, connectionFor, kubeconfigFor } from "./kubeconfig.js";

export interface ControlPlaneOptions {
  authority: Credentials;
  /** Added to the apiserver's own. */
  flags?: string[];
  onApiserverLog?(line: string): void;
}

/** Files and flags that the apiserver reads only when it starts. */
export interface ApiserverSettings {
  files: Record<string, string>;
  flags: string[];
}

const CONTROLLER_MANAGER_USER = "system:kube-controller-manager";

/** etcd, kube-apiserver and kube-controller-manager as child processes, with a disposable store. */
export class ControlPlane {
  readonly cluster: ClusterClient;
  readonly access: Access;
  /** Where the programs run and `ApiserverSettings.files` are written. */
  readonly directory: string;
  readonly #scratch: ScratchDirectory = createScratchDirectory();
  readonly #ended = new AbortController();
  readonly #components = new Map<string, Component>();
  #settings: ApiserverSettings = { files: {}, flags: [] };

  /** Returns once the programs are launched, so that the caller can work until `awaitServing`. */
  static async launch(options: ControlPlaneOptions): Promise<ControlPlane> {
    const binaries = await requirePrograms("etcd", "kube-apiserver");
    const plane = new ControlPlane(options, binaries["kube-apiserver"], await findFreePort());
    try {
      await plane.#launch(binaries.etcd);
      return plane;
    } catch (error) {
      await plane.stop();
      throw error;
    }
  }

  private constructor(
    private readonly options: ControlPlaneOptions,
    private readonly apiserverBinary: string,
    private readonly port: number,
  ) {
    this.directory = this.#scratch.path;
    this.access = { server: `https://127.0.0.1:${port}`, ca: options.authority.cert, token: randomToken() };
    this.cluster = new ClusterClient(connectionFor(this.access));
  }

  /** Aborts, with the cause as its reason, when etcd or the apiserver dies or is stopped. */
  get signal(): AbortSignal {
    return this.#ended.signal;
  }

  /** Waits until objects can be stored, which is about a second before `/readyz` says so. */
  async awaitServing(): Promise<void> {
    await awaitPath(this.cluster, "/api/v1/namespaces/default", 8, this.signal);
  }

  /** 34 for Kubernetes 1.34. */
  async minorVersion(): Promise<number> {
    return Number.parseInt((await this.cluster.expect<{ minor: string }>("GET", "/version")).minor, 10);
  }

  /** Restarts the apiserver, keeping its objects, if the settings differ. Says whether it did. */
  async configure(settings: ApiserverSettings): Promise<boolean> {
    if (isDeepStrictEqual(settings, this.#settings)) return false;
    this.#settings = settings;
    await this.#components.get("kube-apiserver")?.stop();
    this.#writeFiles(settings.files);
    this.#startApiserver();
    await awaitBootstrap(this.cluster, this.signal);
    return true;
  }

  /** Starts kube-controller-manager in the background. Says whether this machine has it. */
  startControllers(onCrash: (error: LabError) => void): boolean {
    const binary = findProgram("kube-controller-manager");
    if (!binary) return false;
    awaitBootstrap(this.cluster, this.signal)
      .then(() => this.#start("kube-controller-manager", binary, CONTROLLER_MANAGER_FLAGS, onCrash))
      .catch((error) => this.#ended.abort(error));
    return true;
  }

  async stop(): Promise<void> {
    this.#ended.abort(new LabError("The lab has stopped."));
    this.cluster.close();
    await Promise.all([...this.#components.values()].map((component) => component.stop()));
    this.#scratch.remove();
  }

  async #launch(etcd: string): Promise<void> {
    this.#start("etcd", etcd, ETCD_FLAGS);
    const { authority } = this.options;
    const serving = await issueCertificate(authority, { hosts: ["127.0.0.1", "localhost"] });
    const signingKey = generateKey();
    const controllerToken = randomToken();
    this.#writeFiles({
      "apiserver.crt": serving.cert,
      "apiserver.key": serving.key,
      "ca.crt": authority.cert,
      "ca.key": authority.key,
      "service-account.key": signingKey,
      "service-account.pub": createPublicKey(signingKey).export({ type: "spki", format: "pem" }).toString(),
      // Static tokens are tried before any webhook, and system:masters skips every authorizer.
      "tokens.csv": [
        `${this.access.token},hooklab-admin,hooklab-admin,system:masters`,
        `${controllerToken},${CONTROLLER_MANAGER_USER},controller-manager,system:masters`,
      ].join("\n"),
      "controller-manager.kubeconfig": JSON.stringify(
        kubeconfigFor({ ...this.access, token: controllerToken }),
      ),
    });
    // An apiserver that dials before the socket exists backs off for a whole second.
    await poll(() => existsSync(join(this.directory, ETCD_SOCKET)), {
      timeoutMs: START_LIMIT_MS,
      intervalMs: 1,
      signal: this.signal,
      onTimeout: () =>
        new LabError(`${etcd} started but did not listen.`, "Check that it is etcd 3.4 or newer."),
    });
    this.#startApiserver();
  }

  #startApiserver(): void {
    const flags = apiserverFlags(this.port, [...(this.options.flags ?? []), ...this.#settings.flags]);
    this.#start("kube-apiserver", this.apiserverBinary, flags);
  }

  #start(
    name: string,
    binary: string,
    flags: string[],
    onCrash: (error: LabError) => void = (error) => this.#ended.abort(error),
  ): void {
    this.signal.throwIfAborted();
    const onLogLine = name === "kube-apiserver" ? this.options.onApiserverLog : undefined;
    this.#components.set(
      name,
      startComponent({ name, binary, flags, directory: this.directory, onLogLine, onCrash }),
    );
  }

  #writeFiles(files: Record<string, string>): void {
    for (const [name, content] of Object.entries(files)) {
      writeFileSync(join(this.directory, name), content, { mode: 0o600 });
    }
  }
}

function randomToken(): string {
  return randomBytes(24).toString("hex");
}
