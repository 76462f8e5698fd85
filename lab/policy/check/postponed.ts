import { type KubeObject, nameOf } from "../../cluster/objects.js";
import { describeError, LabError } from "../../system/errors.js";
import { Batches, type BatchListener } from "../engine/batches.js";
import type { Group } from "../engine/driver.js";
import type { Engine } from "../engine/engine.js";
import { coversKind, Inventory } from "../inventory.js";
import { isNamespace, matches, needsNamespaceLabels, unknownNamespace } from "../match.js";
import type { Finding } from "../model.js";
import { reviewOf } from "../review.js";
import type { Scopes } from "./scopes.js";

export interface Waiting<Label> {
  label: Label;
  written: KubeObject;
  file: string;
  /** Those that have yet to see it. */
  groups: readonly Group[];
}

interface Outcome {
  findings: Finding[];
  error?: unknown;
}

/** Decisions that wait for the last file, because they need other objects or the scope of a kind. */
export class Postponed<Label> {
  readonly waiting: Waiting<Label>[] = [];
  readonly #inventoryKinds: string[];
  readonly #others: KubeObject[] = [];
  readonly #namespaces = new Map<string, KubeObject>();

  constructor(
    readonly engine: Engine,
    readonly scopes: Scopes,
  ) {
    this.#inventoryKinds = engine.inventoryKinds;
  }

  remember(object: KubeObject): void {
    this.scopes.learn(object);
    if (isNamespace(object)) this.#namespaces.set(nameOf(object), object);
    if (coversKind(this.#inventoryKinds, object.kind)) this.#others.push(object);
  }

  lacksScope(): boolean {
    const isUnknown = (object: KubeObject): boolean => this.scopes.isNamespaced(object) === undefined;
    return this.waiting.some(({ written }) => isUnknown(written)) || this.#others.some(isUnknown);
  }

  /** Where the scope of a kind is still unknown, both are tried, and a difference is reported. */
  async decide(listener: BatchListener<Label>): Promise<void> {
    const { scopes, waiting } = this;
    const asWritten = await this.#decideAll(waiting);
    const otherInDoubt = this.#others.find((object) => scopes.isInDoubt(object));
    const doubtAbout = ({ written }: Waiting<Label>): KubeObject | undefined =>
      scopes.isInDoubt(written) ? written : otherInDoubt;
    const doubtful = waiting.filter((entry) => doubtAbout(entry) && entry.groups.some(seesNamespace));
    const ifNamespaced = await this.#decideAll(doubtful, "namespaced");

    for (const [entry, first] of asWritten) {
      const second = ifNamespaced.get(entry);
      const kind = doubtAbout(entry)?.kind ?? "";
      const { findings, error } = second ? reconcile(first, second, kind) : first;
      listener.found(entry.label, findings);
      if (error) listener.failed(entry.label, error);
    }
  }

  async #decideAll(
    entries: readonly Waiting<Label>[],
    whenInDoubt?: "namespaced",
  ): Promise<Map<Waiting<Label>, Outcome>> {
    const outcomes = new Map<Waiting<Label>, Outcome>();
    if (entries.length === 0) return outcomes;
    const inventory = new Inventory();
    for (const object of this.#others) inventory.add(this.scopes.place(object, whenInDoubt));
    await this.engine.storeInventory(inventory);
    const batches = new Batches<Outcome>(this.engine, {
      found: (outcome, findings) => Object.assign(outcome, { findings }),
      failed: (outcome, error) => Object.assign(outcome, { error }),
    });
    const missing = new Set<string>();
    for (const entry of entries) {
      const { written, file, groups } = entry;
      const object = this.scopes.place(written, whenInDoubt);
      const namespace = object.metadata?.namespace ?? "";
      const namespaceObject = this.#namespaces.get(namespace);
      const outcome: Outcome = { findings: [] };
      outcomes.set(entry, outcome);
      const reader = namespace && !namespaceObject && !missing.has(namespace) && readerOf(object, groups);
      if (reader) {
        missing.add(namespace);
        outcome.error = unknownNamespace(`${reader} reads`, namespace);
      }
      const subject = { review: reviewOf(object, "CREATE"), written, file, namespaceObject };
      if (batches.add(outcome, subject, groups)) await batches.send();
    }
    await batches.finish();
    return outcomes;
  }
}

/** A conftest policy with no matchers gets the object as written, whatever its scope. */
function seesNamespace({ match, reads, inventoryKinds }: Group): boolean {
  const { scope, namespaces, excludedNamespaces, namespaceSelector } = match;
  return (
    reads.review ||
    inventoryKinds.length > 0 ||
    Boolean(scope || namespaces || excludedNamespaces || namespaceSelector)
  );
}

/** A policy that reads the object's Namespace. In a cluster that always exists, so the rule may pass anything without it. */
function readerOf(object: KubeObject, groups: readonly Group[]): string | undefined {
  return groups.find(
    ({ match, reads, inventoryKinds }) =>
      (reads.namespaceObject || inventoryKinds.includes("Namespace")) &&
      // A selector names what it lacks itself.
      !needsNamespaceLabels(match) &&
      matches(match, object),
  )?.checks[0]?.constraint.name;
}

/** What holds under both scopes stands. A denial under only one is an error, and a lesser finding says when it holds. */
function reconcile(cluster: Outcome, namespaced: Outcome, kind: string): Outcome {
  if (cluster.error) return cluster;
  const undecided = (cause: string): LabError =>
    new LabError(
      `it is not known whether ${kind} is namespaced, and ${cause}`,
      `Give each ${kind} a metadata.namespace, or add its CustomResourceDefinition to the files, to --inventory or to setup.yaml in the policy folder.`,
    );
  if (namespaced.error)
    return { ...cluster, error: undecided(`if it is, ${describeError(namespaced.error).message}`) };

  // A message may quote the namespace, so verdicts are compared and words are not.
  const isIn = ({ findings }: Outcome, { policy, enforcement }: Finding): boolean =>
    findings.some((other) => other.policy === policy && other.enforcement === enforcement);
  const onlyIn = (one: Outcome, other: Outcome, scope: string): Finding[] =>
    one.findings
      .filter((finding) => !isIn(other, finding))
      .map((finding) => ({ ...finding, message: `${finding.message} (if ${kind} is ${scope})` }));
  const unsure = [
    ...onlyIn(namespaced, cluster, "namespaced"),
    ...onlyIn(cluster, namespaced, "cluster-scoped"),
  ];
  const denial = unsure.find(({ enforcement }) => enforcement === "deny");
  return {
    findings: [
      ...cluster.findings.filter((finding) => isIn(namespaced, finding)),
      ...unsure.filter(({ enforcement }) => enforcement !== "deny"),
    ],
    error: denial && undecided(`${denial.policy} may deny this: ${denial.message}`),
  };
}
