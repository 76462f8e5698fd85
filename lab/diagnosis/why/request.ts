import { closest } from "fastest-levenshtein";
import type { Operation } from "../../authoring/hook-spec.js";
import { fieldsOf } from "../../authoring/json.js";
import { applyObject, createObject, namespaceOf, PROBE_MANAGER } from "../../cluster/apply.js";
import type { ClusterClient, ClusterResponse } from "../../cluster/client.js";
import { pathOf, resourceOf } from "../../cluster/discovery.js";
import { type KubeObject, nameOf } from "../../cluster/objects.js";
import { NAME_LABEL } from "../../policy/match.js";
import { LabError } from "../../system/errors.js";
import { type Action, isNamespaces, type Labels, spell } from "../matching.js";
import type { Place } from "../registered.js";

export interface RequestChoice {
  namespace?: string;
  /** By default UPDATE for an object that exists, else CREATE; a subresource has its own. */
  operation?: Operation;
  subresource?: string;
  as?: string;
  asGroups?: string[];
}

/** One request to the apiserver, with all that selectors look at. */
export interface PlannedRequest extends Action {
  object: KubeObject;
  /** Absent for a cluster-scoped object. */
  namespace?: string;
  headers: Record<string, string | string[]>;
  /** Of the new object before any mutator, and of the old one. Absent where there is no such object. */
  labels?: Labels;
  oldLabels?: Labels;
  /** Absent where the namespace could not be read. */
  namespaceLabels?: Labels;
  /** Why it cannot be dry-run. */
  obstacle?: string;
}

const CONNECTING = ["exec", "attach", "portforward", "proxy"];
const CREATING = ["eviction", "binding", "token"];

/** `companions` are the other objects of the same files: one may be a namespace that is yet to be made. */
export async function planRequest(
  place: Place,
  object: KubeObject,
  choice: RequestChoice,
  companions: readonly KubeObject[],
): Promise<PlannedRequest> {
  const { cluster } = place;
  const { subresource = "" } = choice;
  const resource = await resourceOf(cluster, object);
  const { name } = object.metadata ?? {};
  const namespace = resource.namespaced
    ? namespaceOf(object, { namespace: choice.namespace ?? place.namespace })
    : undefined;
  const [stored, home] = await Promise.all([
    name && resource.verbs.includes("get")
      ? cluster.request("GET", pathOf(resource, namespace, name))
      : undefined,
    namespace ? cluster.request("GET", `/api/v1/namespaces/${encodeURIComponent(namespace)}`) : undefined,
  ]);
  const operation = chooseOperation({ resource, subresource }, choice.operation, stored?.ok ?? false);
  const isMissing = (operation !== "CREATE" || subresource !== "") && (stored?.status ?? 404) === 404;
  const futureHome =
    home?.status === 404
      ? companions.find((other) => other.kind === "Namespace" && nameOf(other) === namespace)
      : undefined;

  const storedLabels = stored?.ok ? labelsOf(stored.body) : labelsOf(object);
  const homeObject = home?.ok ? home.body : futureHome;
  const obstacles = [
    operation === "CONNECT" && "a CONNECT cannot be dry-run",
    subresource === "token" && "even a dry run would issue a token",
    isMissing && `${object.kind} "${nameOf(object)}" does not exist yet`,
    futureHome && `the namespace "${namespace}" does not exist yet`,
  ];
  return {
    ...{ operation, resource, subresource, object, namespace },
    ...labelsSeen(operation, subresource, labelsOf(object), storedLabels),
    namespaceLabels: isNamespaces(resource) ? storedLabels : homeObject && labelsOf(homeObject),
    headers: choice.as ? { "impersonate-user": choice.as, "impersonate-group": choice.asGroups ?? [] } : {},
    obstacle: obstacles.find((obstacle) => typeof obstacle === "string"),
  };
}

/** `mark` reaches webhooks and match conditions in `request.options`. */
export function sendDryRun(
  cluster: ClusterClient,
  { operation, resource, subresource, object, namespace, headers }: PlannedRequest,
  mark: number,
): Promise<ClusterResponse> {
  const fieldManager = managerFor(mark);
  if (!subresource && operation !== "DELETE") {
    const write = operation === "CREATE" ? createObject : applyObject;
    return write(cluster, object, { dryRun: true, fieldManager, namespace, headers });
  }
  const path = pathOf(resource, namespace, nameOf(object));
  if (!subresource) {
    const body = { apiVersion: "v1", kind: "DeleteOptions", dryRun: Array(repeatsFor(mark)).fill("All") };
    return cluster.request("DELETE", path, { headers, body, query: { dryRun: "All" } });
  }
  return cluster.request(operation === "CREATE" ? "POST" : "PATCH", `${path}/${subresource}`, {
    headers,
    query: { dryRun: "All", fieldManager },
    body: subresourceBody(subresource, object),
  });
}

/** Whether an admission review's `request.options` come from `sendDryRun` with this mark. */
export function bearsMark(options: unknown, mark: number): boolean {
  const { fieldManager, dryRun } = fieldsOf(options);
  return fieldManager === managerFor(mark) || (Array.isArray(dryRun) && dryRun.length === repeatsFor(mark));
}

/** The same test in CEL. It never fails, whatever the request. */
export function markCondition(mark: number): string {
  const byManager = `has(request.options.fieldManager) && request.options.fieldManager == "${managerFor(mark)}"`;
  const byRepeats = `has(request.options.dryRun) && size(request.options.dryRun) == ${repeatsFor(mark)}`;
  return `request.dryRun && (${byManager} || ${byRepeats})`;
}

/** An object's labels once the apiserver has filled in its defaults. */
export function labelsOf(object: KubeObject): Labels {
  const { apiVersion, kind, metadata, spec } = object;
  const own = metadata?.labels ?? {};
  if (apiVersion === "v1" && kind === "Namespace" && metadata?.name)
    return { ...own, [NAME_LABEL]: metadata.name };
  const inherits = ["v1 ReplicationController", "batch/v1 Job"].includes(`${apiVersion} ${kind}`);
  if (!inherits || Object.keys(own).length > 0) return own;
  return (fieldsOf(spec).template as KubeObject | undefined)?.metadata?.labels ?? {};
}

function managerFor(mark: number): string {
  return `${PROBE_MANAGER}-${mark}`;
}

/** A DELETE has no field manager, and the apiserver rewrites its other options. But "All" may be repeated. */
function repeatsFor(mark: number): number {
  return 2 + (mark % 2);
}

function chooseOperation(
  { resource, subresource }: Omit<Action, "operation">,
  asked: Operation | undefined,
  exists: boolean,
): Operation {
  if (!subresource) {
    if (asked !== "CONNECT") return asked ?? (exists ? "UPDATE" : "CREATE");
    throw new LabError("CONNECT applies only to a subresource.", "Add one, such as --subresource exec.");
  }
  const known = resource.subresources.filter((name) => name !== "log");
  if (!known.includes(subresource)) {
    throw new LabError(
      `${resource.resource} have no subresource "${subresource}" that admission applies to.`,
      known.length > 0 ? `Did you mean "${closest(subresource, known)}"?` : "Leave out --subresource.",
    );
  }
  const only = CONNECTING.includes(subresource)
    ? "CONNECT"
    : CREATING.includes(subresource)
      ? "CREATE"
      : "UPDATE";
  if (asked === undefined || asked === only) return only;
  throw new LabError(
    `A request to ${spell({ resource, subresource })} is always ${only}, never ${asked}.`,
    "Leave out --operation.",
  );
}

function labelsSeen(
  operation: Operation,
  subresource: string,
  own: Labels,
  stored: Labels,
): Pick<PlannedRequest, "labels" | "oldLabels"> {
  if (operation === "CONNECT") return {};
  if (operation === "DELETE") return { oldLabels: stored };
  // An Eviction, a Binding and a Scale are objects of their own, and do not carry their parent's labels.
  if (operation === "CREATE") return { labels: subresource ? {} : own };
  if (subresource === "scale") return { labels: {}, oldLabels: {} };
  return { labels: subresource ? stored : { ...stored, ...own }, oldLabels: stored };
}

function subresourceBody(subresource: string, object: KubeObject): object {
  const { replicas, ephemeralContainers, nodeName = "hooklab" } = fieldsOf(object.spec);
  const metadata = { name: nameOf(object) };
  const bodies: Record<string, object> = {
    eviction: { apiVersion: "policy/v1", kind: "Eviction", metadata },
    binding: { apiVersion: "v1", kind: "Binding", metadata, target: { kind: "Node", name: nodeName } },
    scale: { spec: { replicas } },
    ephemeralcontainers: { spec: { ephemeralContainers } },
    status: { status: object.status },
  };
  return bodies[subresource] ?? {};
}
