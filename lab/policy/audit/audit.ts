import type { ClusterClient } from "../../cluster/client.js";
import type { ApiResource } from "../../cluster/discovery.js";
import { type KubeObject, nameOf } from "../../cluster/objects.js";
import { describeError, LabError, type Problem } from "../../system/errors.js";
import { eachObject, eachPage, inventoryOf, ListError, listableResources } from "../cluster-objects.js";
import { Batches } from "../engine/batches.js";
import { needsNamespaceObject } from "../engine/driver.js";
import { Engine } from "../engine/engine.js";
import type { OpaOptions } from "../engine/workspace.js";
import type { AuditEvent, PolicyTally } from "../events.js";
import { isNamespace, matchesKind } from "../match.js";
import type { Finding, PolicySet, Violation } from "../model.js";
import { reviewOf } from "../review.js";
import { describeObject } from "../wording.js";

export interface AuditOptions extends OpaOptions {
  /** Audits only the objects in this namespace. */
  namespace?: string;
  signal?: AbortSignal;
  onProgress?(done: { objects: number; kind: string }): void;
}

/** Lists what the policies apply to, a page at a time, and keeps only the violations. It sends nothing but GET. */
export async function auditCluster(
  set: PolicySet,
  cluster: ClusterClient,
  options: AuditOptions = {},
): Promise<AuditEvent> {
  const { namespace, signal } = options;
  const startedAt = performance.now();
  const engine = Engine.start(set, "audit", options);
  const violations: Violation[] = [];
  const errors: Problem[] = [];
  const batches = new Batches<Omit<Violation, keyof Finding>>(engine, {
    found(identity, findings) {
      for (const finding of findings) violations.push({ ...identity, ...finding });
    },
    failed(identity, error) {
      errors.push({ message: `cannot decide ${describeObject(identity)}: ${describeError(error).message}` });
    },
  });
  const namespaces = new Map<string, KubeObject>();
  let objects = 0;

  async function auditResource(resource: ApiResource): Promise<void> {
    for await (const page of eachPage(cluster, resource, { namespace, signal })) {
      for (const object of page) {
        const { apiVersion, kind, metadata } = object;
        const identity = { apiVersion, kind, namespace: metadata?.namespace, name: nameOf(object) };
        const subject = {
          review: reviewOf(object, ""),
          namespaceObject: namespaces.get(identity.namespace ?? ""),
        };
        if (batches.add(identity, subject)) await batches.send();
      }
      objects += page.length;
      options.onProgress?.({ objects, kind: resource.kind });
    }
  }

  try {
    const [resources] = await Promise.all([listableResources(cluster), engine.server]);
    if (namespace) await expectNamespace(cluster, namespace);
    if (engine.groups.some(needsNamespaceObject)) {
      for await (const object of eachObject(cluster, resources, ["Namespace"], signal)) {
        if (isNamespace(object)) namespaces.set(nameOf(object), object);
      }
    }
    await engine.storeInventory(
      await inventoryOf(eachObject(cluster, resources, engine.inventoryKinds, signal)),
    );
    for (const resource of resources) {
      const isWanted = engine.groups.some(({ match }) => matchesKind(match, resource.group, resource.kind));
      if (!isWanted || (namespace && !resource.namespaced)) continue;
      await auditResource(resource).catch((error) => {
        if (!(error instanceof ListError)) throw error;
        errors.push(describeError(error));
      });
    }
    await batches.finish();
  } finally {
    await engine.close();
  }
  violations.sort(inReportOrder);
  const policies = tally(engine, violations);
  const ms = Math.round(performance.now() - startedAt);
  return {
    event: "audit",
    time: new Date().toISOString(),
    ms,
    objects,
    total: violations.length,
    policies,
    violations,
    errors,
  };
}

/** A list in a misspelt namespace is empty, which would pass for clean. */
async function expectNamespace(cluster: ClusterClient, name: string): Promise<void> {
  const { status } = await cluster.request("GET", `/api/v1/namespaces/${encodeURIComponent(name)}`);
  if (status === 404) throw new LabError(`The cluster has no namespace "${name}".`, "Check its spelling.");
}

function inReportOrder(a: Violation, b: Violation): number {
  for (const field of ["policy", "namespace", "kind", "name"] as const) {
    if (a[field] !== b[field]) return (a[field] ?? "") < (b[field] ?? "") ? -1 : 1;
  }
  return 0;
}

function tally({ groups }: Engine, sorted: readonly Violation[]): PolicyTally[] {
  const tallies = new Map<string, PolicyTally>();
  for (const { constraint, enforcement } of groups.flatMap(({ checks }) => checks)) {
    tallies.set(`${constraint.name} ${enforcement}`, {
      policy: constraint.name,
      enforcement,
      count: 0,
      namespaces: [],
    });
  }
  for (const { policy, enforcement, namespace = "" } of sorted) {
    const entry = tallies.get(`${policy} ${enforcement}`) as PolicyTally;
    const last = entry.namespaces.at(-1);
    entry.count++;
    if (last?.namespace === namespace) last.count++;
    else entry.namespaces.push({ namespace, count: 1 });
  }
  return [...tallies].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, entry]) => entry);
}
