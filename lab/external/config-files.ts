import { statSync } from "node:fs";
import { basename, dirname, resolve, sep } from "node:path";
import type { HookSpec } from "../authoring/hook-spec.js";
import type { Manifest } from "../cluster/objects.js";
import { listFiles, readManifests, STDIN } from "../manifests/read.js";
import type { WatchTarget } from "../runner/watch.js";
import type { Backend, BackendFactory } from "../server/backend.js";
import type { LabEvent } from "../session/events.js";
import { describeError, LabError } from "../system/errors.js";
import { hooksOfWebhookFiles, type WebhookFiles } from "./apiserver-files.js";
import { emptyConfig, type HookConfig, RENDER_FIRST, readHookConfig } from "./config.js";

// kubebuilder keeps these beside its manifests. They are not Kubernetes objects.
const KUSTOMIZE_FILE = /^(kustomization|kustomizeconfig)\.ya?ml$/i;

/** The files that say what a program is called for. */
export interface ConfigSources extends WebhookFiles {
  /** Files, folders or `-`. */
  config?: string[];
}

/** The hooks that these files describe, with no program behind them. */
export function describedBackend(sources: ConfigSources): BackendFactory {
  return async ({ emit }) =>
    (await ConfigFiles.open(sources, emit)).toBackend({
      call: async () => ({ status: 404, body: "" }),
      close: async () => {},
    });
}

/** Those files, and the hooks that they held when last read. */
export class ConfigFiles {
  readonly #files: string[] = [];
  readonly #folders: string[] = [];
  /** Standard input can be read only once. */
  #piped: Manifest[] = [];
  #config = emptyConfig();

  private constructor(
    private readonly sources: ConfigSources,
    private readonly emit: (event: LabEvent) => void,
  ) {}

  static async open(sources: ConfigSources, emit: (event: LabEvent) => void): Promise<ConfigFiles> {
    const { config: paths = [] } = sources;
    const opened = new ConfigFiles(sources, emit);
    if (paths.includes("-")) opened.#piped = await readManifests(["-"]);
    await opened.read();
    for (const path of paths.filter((path) => path !== "-")) {
      const stats = statSync(path);
      if (stats.isDirectory()) opened.#folders.push(resolve(path));
      else if (stats.isFile()) opened.#files.push(resolve(path));
    }
    opened.#files.push(...opened.#config.kubeconfigs);
    return opened;
  }

  get config(): HookConfig {
    return this.#config;
  }

  /** A backend for the hooks in these files. `setup.yaml` and `examples/` are beside them, or in the working folder. */
  toBackend(behaviour: Pick<Backend, "call" | "close">): Backend {
    const current = (): HookConfig => this.#config;
    return {
      get hooks() {
        return current().hooks;
      },
      get setup() {
        return current().crds;
      },
      folders: [...new Set([process.cwd(), ...this.#files.map((file) => dirname(file))])],
      ...behaviour,
    };
  }

  get watched(): Required<Pick<WatchTarget, "files" | "folders">> {
    return { files: this.#files, folders: this.#folders };
  }

  programPath({ path }: HookSpec): string {
    return this.#config.paths.get(path) ?? path;
  }

  holds(file: string): boolean {
    const isBelow = this.#folders.some((folder) => file.startsWith(folder + sep));
    return this.#files.includes(file) || (isBelow && /\.(ya?ml|json)$/i.test(file));
  }

  /** Throws, and keeps the last hooks, when the files are faulty. */
  async read(): Promise<void> {
    const { config: paths = [] } = this.sources;
    const given = hooksOfWebhookFiles(this.sources);
    const isGiven = (file: string): boolean =>
      given.some(({ kubeconfig }) => resolve(kubeconfig.file) === resolve(file));
    const files = listFiles(paths).filter(
      (file) => file !== "-" && !KUSTOMIZE_FILE.test(basename(file)) && !isGiven(file),
    );
    const manifests = await readManifests(files).catch((error) => {
      const { message, fix } = describeError(error);
      if (files.every((file) => paths.includes(file))) throw error;
      throw new LabError(message, `${fix ?? ""} ${RENDER_FIRST}`.trim());
    });
    const config = readHookConfig(
      [...this.#piped, ...manifests],
      paths.map((path) => (path === "-" ? STDIN : path)).join(", "),
      given,
    );
    for (const message of new Set(config.notes)) {
      if (!this.#config.notes.includes(message)) this.emit({ event: "notice", message });
    }
    this.#config = config;
  }
}
