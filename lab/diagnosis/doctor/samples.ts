import type { V1CustomResourceDefinition, V1LabelSelector } from "@kubernetes/client-node";
import type { Operation } from "../../authoring/hook-spec.js";
import { fieldsOf, type JsonObject } from "../../authoring/json.js";
import { PROBE_MANAGER } from "../../cluster/apply.js";
import { type ApiResource, apiVersionOf } from "../../cluster/discovery.js";
import type { KubeObject } from "../../cluster/objects.js";
import { matchesSelector } from "../../policy/match.js";
import { type Labels, requirementsOf } from "../matching.js";

/** A made-up object. */
export interface Sample {
  object: KubeObject;
  /** Whether the apiserver could send it, so that a handler which fails on it is at fault. */
  isValid: boolean;
  /** False for an aggregated API, which is free to ignore `dryRun`. */
  mayDryRun: boolean;
}

const SELECTED = { app: PROBE_MANAGER };

// With the defaults that the apiserver fills in, since handlers rightly count on them.
const POD = {
  containers: [
    {
      name: "probe",
      image: "registry.example/probe:1",
      imagePullPolicy: "IfNotPresent",
      resources: {},
      terminationMessagePath: "/dev/termination-log",
      terminationMessagePolicy: "File",
    },
  ],
  dnsPolicy: "ClusterFirst",
  restartPolicy: "Always",
  schedulerName: "default-scheduler",
  securityContext: {},
  terminationGracePeriodSeconds: 30,
};
const TOLERATIONS = [{ key: "node.kubernetes.io/not-ready", operator: "Exists", effect: "NoExecute" }];
const WORKLOAD = {
  selector: { matchLabels: SELECTED },
  template: { metadata: { labels: SELECTED }, spec: POD },
};
const JOB = { template: { metadata: {}, spec: { ...POD, restartPolicy: "Never" } } };
const BINDING = {
  roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "view" },
  subjects: [{ kind: "User", name: PROBE_MANAGER }],
};
const ROLE = { rules: [{ apiGroups: [""], resources: ["pods"], verbs: ["get"] }] };
const BACKEND = { service: { name: "probe", port: { number: 80 } } };

/** The content of built-in kinds, those that webhooks care most about first. */
const CONTENTS: Record<string, JsonObject> = {
  Pod: { spec: { ...POD, serviceAccountName: "default", tolerations: TOLERATIONS }, status: {} },
  Deployment: { spec: { ...WORKLOAD, replicas: 1, strategy: { type: "Recreate" } }, status: {} },
  ConfigMap: { data: { key: "value" } },
  StatefulSet: { spec: { ...WORKLOAD, replicas: 1, serviceName: "probe" } },
  DaemonSet: { spec: WORKLOAD },
  ReplicaSet: { spec: { ...WORKLOAD, replicas: 1 } },
  Job: { spec: JOB },
  CronJob: { spec: { schedule: "0 0 1 1 *", jobTemplate: { metadata: {}, spec: JOB } } },
  Service: {
    spec: { type: "ClusterIP", selector: SELECTED, ports: [{ port: 80, targetPort: 80, protocol: "TCP" }] },
  },
  Secret: { type: "Opaque", data: { key: "" } },
  Namespace: { spec: {}, status: { phase: "Active" } },
  ServiceAccount: {},
  Ingress: {
    spec: {
      rules: [
        { host: "probe.example", http: { paths: [{ path: "/", pathType: "Prefix", backend: BACKEND }] } },
      ],
    },
  },
  PersistentVolumeClaim: {
    spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Mi" } } },
  },
  NetworkPolicy: { spec: { podSelector: {}, policyTypes: ["Ingress"] } },
  PodTemplate: { template: WORKLOAD.template },
  Role: ROLE,
  ClusterRole: ROLE,
  RoleBinding: BINDING,
  ClusterRoleBinding: BINDING,
  Lease: { spec: {} },
  Node: { spec: {}, status: {} },
};

const BUILT_IN_GROUP = /^(\w*|.*\.k8s\.io)$/;

const STREAM = { apiVersion: "v1", container: "probe", stdout: true };

/** Subresources whose requests carry a kind of their own. */
export const SUBRESOURCE_SAMPLES: Record<string, { operation: Operation; object: KubeObject }> = {
  scale: {
    operation: "UPDATE",
    object: { apiVersion: "autoscaling/v1", kind: "Scale", spec: { replicas: 1 }, status: { replicas: 1 } },
  },
  eviction: { operation: "CREATE", object: { apiVersion: "policy/v1", kind: "Eviction" } },
  exec: { operation: "CONNECT", object: { ...STREAM, kind: "PodExecOptions", command: ["true"] } },
  attach: { operation: "CONNECT", object: { ...STREAM, kind: "PodAttachOptions" } },
};

/** Lower for a resource whose sample is better. */
export function sampleRank({ kind }: ApiResource): number {
  const rank = Object.keys(CONTENTS).indexOf(kind);
  return rank < 0 ? Number.MAX_SAFE_INTEGER : rank;
}

/** It has no labels but those given and no annotations, as many real objects have none. */
export function sampleOf(
  resource: Pick<ApiResource, "group" | "version" | "kind" | "resource">,
  definitions: readonly V1CustomResourceDefinition[],
  { namespace, labels = {} }: { namespace?: string; labels?: Labels },
): Sample {
  const { group, kind } = resource;
  const metadata = {
    name: PROBE_MANAGER,
    namespace,
    labels: Object.keys(labels).length > 0 ? labels : undefined,
  };
  const head = { apiVersion: apiVersionOf(resource), kind, metadata };
  const definition = definitions.find(({ metadata }) => metadata?.name === `${resource.resource}.${group}`);
  if (!definition) {
    const known = BUILT_IN_GROUP.test(group) ? CONTENTS[kind] : undefined;
    return {
      object: { ...(known ?? { spec: {} }), ...head },
      isValid: Boolean(known),
      mayDryRun: Boolean(known),
    };
  }

  const schema = fieldsOf(
    definition.spec.versions.find(({ name }) => name === resource.version)?.schema?.openAPIV3Schema,
  );
  const guesses: unknown[] = [];
  // Few schemas require `spec`, but hardly an object lacks it.
  const content = instanceOf({ ...schema, required: [schema.required ?? [], "spec"].flat() }, guesses);
  return { object: { ...fieldsOf(content), ...head }, isValid: guesses.length === 0, mayDryRun: true };
}

/** Labels that meet a selector, where any can. */
export function labelsMeeting(selector?: V1LabelSelector): Labels {
  const all = requirementsOf(selector);
  const needed = all.filter(({ operator }) => operator === "In" || operator === "Exists");
  return Object.fromEntries(
    needed.map(({ key }) => {
      const matchExpressions = all.filter((requirement) => requirement.key === key);
      const candidates = [...matchExpressions.flatMap(({ values = [] }) => values), "probe"];
      return [key, candidates.find((value) => matchesSelector({ matchExpressions }, { [key]: value })) ?? ""];
    }),
  );
}

const HARD_TO_MEET = [
  "pattern",
  "format",
  "minLength",
  "maxLength",
  "minProperties",
  "oneOf",
  "anyOf",
  "x-kubernetes-validations",
];

/** The least value that a schema takes. Schemas that it may not meet are added to `guesses`. */
function instanceOf(schema: JsonObject, guesses: unknown[]): unknown {
  const given = schema.default ?? (schema.enum as unknown[] | undefined)?.[0];
  if (given !== undefined) return given;
  if (schema.type === "integer" || schema.type === "number")
    return schema.minimum ?? Math.min(1, Number(schema.maximum ?? 1));
  if (HARD_TO_MEET.some((keyword) => keyword in schema)) guesses.push(schema);
  if (schema.type === "boolean") return false;
  if (schema.type === "array") return [instanceOf(fieldsOf(schema.items), guesses)];
  if (schema.type !== "object") return "probe";
  const required = (schema.required ?? []) as string[];
  return Object.fromEntries(
    Object.entries(fieldsOf(schema.properties))
      .filter(([name, member]) => required.includes(name) || "default" in fieldsOf(member))
      .map(([name, member]) => [name, instanceOf(fieldsOf(member), guesses)]),
  );
}
