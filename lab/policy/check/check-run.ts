import { statSync } from "node:fs";
import { basename } from "node:path";
import { type Manifest, nameOf } from "../../cluster/objects.js";
import { eachManifest, LEAVE_OUT } from "../../manifests/parse.js";
import { readText, STDIN } from "../../manifests/read.js";
import { describeError, type Problem } from "../../system/errors.js";
import { shellWord } from "../../system/shell.js";
import { Batches } from "../engine/batches.js";
import { type Group, needsContext } from "../engine/driver.js";
import { byPolicy, type Engine } from "../engine/engine.js";
import { groupOf, matchesKind } from "../match.js";
import type { Finding, Violation } from "../model.js";
import { reviewOf } from "../review.js";
import { expectPossibleType } from "./built-in-kinds.js";
import { Postponed } from "./postponed.js";
import { Scopes } from "./scopes.js";

/** An object that was checked, and what was found. */
export interface CheckedObject extends Omit<Violation, keyof Finding> {
  file: string;
  line: number;
  findings: Finding[];
}

/** A file that could not be read, or an object that could not be decided. */
export type CheckError = Problem & { file: string; line?: number };

/** Takes manifests one by one, and gathers what the policies find in them. */
export class CheckRun {
  readonly objects: CheckedObject[] = [];
  readonly errors: CheckError[] = [];
  readonly batches: Batches<CheckedObject>;
  readonly scopes: Scopes;
  readonly postponed: Postponed<CheckedObject>;
  // A policy that looks at other objects has to wait for the last file. The rest need not.
  readonly #groups: Record<"now" | "later", Group[]>;

  constructor(
    readonly engine: Engine,
    namespace: string,
  ) {
    this.scopes = new Scopes(namespace);
    this.postponed = new Postponed(engine, this.scopes);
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

  /** Returns true when a batch is full. */
  add({ file, line, object: written }: Manifest): boolean {
    this.postponed.remember(written);
    const object = this.scopes.place(written);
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
    this.objects.push(checked);
    // The CRD that gives its scope may be in a later file.
    let needsScope = this.scopes.isNamespaced(object) === undefined;
    try {
      expectPossibleType(object);
    } catch (error) {
      needsScope = false;
      this.batches.listener.failed(checked, error);
    }
    const groups = (needsScope ? this.engine.groups : this.#groups.later).filter(({ match }) =>
      matchesKind(match, groupOf(apiVersion), kind),
    );
    if (groups.length > 0) this.postponed.waiting.push({ label: checked, written, file, groups });
    if (needsScope) return false;
    return this.batches.add(checked, { review: reviewOf(object, "CREATE"), written, file }, this.#groups.now);
  }

  async finish(folder?: string): Promise<void> {
    const { postponed, scopes } = this;
    if (folder && postponed.lacksScope() && statSync(folder).isDirectory()) {
      const { readSetup } = await import("../../session/folders.js");
      for (const { object } of await readSetup([{ folders: [folder] }])) scopes.learn(object);
    }
    for (const { label, written } of postponed.waiting)
      label.namespace = scopes.place(written).metadata?.namespace;
    await this.batches.finish();
    await postponed.decide(this.batches.listener);
  }
}
