import { basename } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { type KubeObject, type Manifest, nameOf } from "../../cluster/objects.js";
import { eachManifest, LEAVE_OUT } from "../../manifests/parse.js";
import { listFiles, readManifests, readStdin, readText, STDIN } from "../../manifests/read.js";
import { describeError, LabError, type Problem } from "../../system/errors.js";
import { shellWord } from "../../system/shell.js";
import { Batches } from "../engine/batches.js";
import { type Group, needsContext } from "../engine/driver.js";
import { byPolicy, Engine } from "../engine/engine.js";
import type { OpaOptions } from "../engine/workspace.js";
import { coversKind, Inventory } from "../inventory.js";
import {
  groupOf,
  isNamespace,
  matches,
  matchesKind,
  needsNamespaceLabels,
  unknownNamespace,
} from "../match.js";
import type { Finding, PolicySet, Violation } from "../model.js";
import { reviewOf, type Subject } from "../review.js";
import { expectPossibleType, inNamespace } from "./built-in-kinds.js";

export interface CheckOptions extends OpaOptions {
  /** For objects that name none. */
  namespace?: string;
  /** Manifests that policies can see but that are not checked. */
  inventory?: string[];
  isIgnored?(file: string): boolean;
  onProgress?(done: { files: number; totalFiles: number; objects: number }): void;
}

/** An object that was checked, and what was found. */
export interface CheckedObject extends Omit<Violation, keyof Finding> {
  file: string;
  line: number;
  findings: Finding[];
}

export interface CheckResult {
  files: number;
  objects: CheckedObject[];
  /** Files that could not be read and objects that could not be decided. */
  errors: (Problem & { file: string; line?: number })[];
}

/** Checks files, folders and `-` with no cluster. Reading and evaluating overlap. */
export async function checkManifests(
  set: PolicySet,
  paths: readonly string[],
  options: CheckOptions = {},
): Promise<CheckResult> {
  const engine = Engine.start(set, "check", options);
  try {
    // Lets OPA start before the reading, which does not yield.
    await nextTurn();
    const files = listFiles(paths).filter((file) => !options.isIgnored?.(file));
    const run = new CheckRun(engine, options.namespace || "default");
    for (const { object } of await readManifests(options.inventory ?? [])) run.remember(object);
    for (const [index, path] of files.entries()) {
      const file = path === "-" ? STDIN : path;
      for (const manifest of run.read(file, path === "-" ? await readStdin() : undefined)) {
        if (!run.add(manifest)) continue;
        await run.batches.send();
        options.onProgress?.({ files: index, totalFiles: files.length, objects: run.objects.length });
      }
    }
    await run.finish();
    if (run.objects.length + run.errors.length === 0) {
      throw new LabError(
        `No Kubernetes object in ${paths.join(", ")}.`,
        "Give .yaml, .yml or .json files, or folders of them.",
      );
    }
    return { files: files.length, objects: run.objects, errors: run.errors };
  } finally {
    await engine.close();
  }
}

class CheckRun {
  readonly objects: CheckedObject[] = [];
  readonly errors: CheckResult["errors"] = [];
  readonly batches: Batches<CheckedObject>;
  readonly #inventory = new Inventory();
  readonly #inventoryKinds: string[];
  readonly #namespaces = new Map<string, KubeObject>();
  readonly #missingNamespaces = new Set<string>();
  // A policy that looks at other objects has to wait for the last file. The rest need not.
  readonly #groups: Record<"now" | "later", Group[]>;
  readonly #postponed: [CheckedObject, Subject][] = [];

  constructor(
    readonly engine: Engine,
    readonly namespace: string,
  ) {
    this.#inventoryKinds = engine.inventoryKinds;
    this.#groups = {
      now: engine.groups.filter((group) => !needsContext(group)),
      later: engine.groups.filter(needsContext),
    };
    this.batches = new Batches(engine, {
      found: (checked, findings) => {
        if (findings.length > 0) checked.findings = [...checked.findings, ...findings].sort(byPolicy);
      },
      failed: ({ file, line, kind, name }, error) => {
        const { message, fix } = describeError(error);
        this.errors.push({
          file,
          line,
          message: `${file}:${line}: cannot decide ${kind}/${name}: ${message}`,
          fix,
        });
      },
    });
  }

  /** A bad file is noted and the run goes on, so that one run names them all. */
  *read(file: string, text?: string): Generator<Manifest> {
    try {
      yield* eachManifest(text ?? readText(file), file);
    } catch (error) {
      const problem = describeError(error);
      if (file !== STDIN && problem.fix?.endsWith(LEAVE_OUT))
        problem.fix += ` To do that, add --ignore ${shellWord(basename(file))}`;
      this.errors.push({ file, line: (error as { line?: number }).line, ...problem });
    }
  }

  remember(written: KubeObject): KubeObject {
    const object = inNamespace(written, this.namespace);
    if (isNamespace(object)) this.#namespaces.set(nameOf(object), object);
    if (coversKind(this.#inventoryKinds, object.kind)) this.#inventory.add(object);
    return object;
  }

  /** Returns true when a batch is full. */
  add({ file, line, object: written }: Manifest): boolean {
    const object = this.remember(written);
    const { apiVersion, kind, metadata } = object;
    const checked = {
      file,
      line,
      apiVersion,
      kind,
      namespace: metadata?.namespace,
      name: nameOf(object),
      findings: [],
    };
    const subject = { review: reviewOf(object, "CREATE"), written, file };
    this.objects.push(checked);
    try {
      expectPossibleType(object);
    } catch (error) {
      this.batches.listener.failed(checked, error);
    }
    if (this.#groups.later.some(({ match }) => matchesKind(match, groupOf(apiVersion), kind))) {
      this.#postponed.push([checked, subject]);
    }
    return this.batches.add(checked, subject, this.#groups.now);
  }

  async finish(): Promise<void> {
    if (this.#postponed.length > 0) await this.engine.storeInventory(this.#inventory);
    for (const [checked, subject] of this.#postponed) {
      const namespaceObject = this.#namespaces.get(checked.namespace ?? "");
      if (!namespaceObject) this.#noteMissingNamespace(checked, subject.review.object);
      if (this.batches.add(checked, { ...subject, namespaceObject }, this.#groups.later))
        await this.batches.send();
    }
    await this.batches.finish();
  }

  /** In a cluster an object's Namespace always exists, so a rule that reads it may pass anything without it. */
  #noteMissingNamespace(checked: CheckedObject, object: KubeObject): void {
    const { namespace } = checked;
    if (!namespace || this.#missingNamespaces.has(namespace)) return;
    const reader = this.#groups.later.find(
      ({ match, reads, inventoryKinds }) =>
        (reads.namespaceObject || inventoryKinds.includes("Namespace")) &&
        // A selector names what it lacks itself.
        !needsNamespaceLabels(match) &&
        matches(match, object),
    );
    if (!reader) return;
    this.#missingNamespaces.add(namespace);
    const policy = reader.checks[0]?.constraint.name;
    this.batches.listener.failed(checked, unknownNamespace(`${policy} reads`, namespace));
  }
}
