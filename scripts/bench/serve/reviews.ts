import { randomUUID } from "node:crypto";

/** A Pod CREATE as the apiserver sends it, grown to at least `bytes` with environment variables. */
export function podReview({ limited, bytes }: { limited: boolean; bytes: number }): string {
  const variable = (index: number): object => ({
    name: `SETTING_${index}`,
    value: `value-${index}`.padEnd(80, "x"),
  });
  const env = Array.from({ length: Math.ceil(bytes / JSON.stringify(variable(0)).length) }, (_, index) =>
    variable(index),
  );
  const kind = { group: "", version: "v1", kind: "Pod" };
  const resource = { group: "", version: "v1", resource: "pods" };
  const container = {
    name: "app",
    image: "registry.example.com/shop/web:1.4.2",
    env,
    ports: [{ containerPort: 8080, protocol: "TCP" }],
    resources: limited ? { limits: { memory: "64Mi" }, requests: { memory: "64Mi" } } : {},
    terminationMessagePath: "/dev/termination-log",
    terminationMessagePolicy: "File",
    imagePullPolicy: "IfNotPresent",
  };
  const tolerate = (key: string): object => ({
    key,
    operator: "Exists",
    effect: "NoExecute",
    tolerationSeconds: 300,
  });
  const request = {
    uid: randomUUID(),
    kind,
    resource,
    requestKind: kind,
    requestResource: resource,
    name: "web",
    namespace: "tenant",
    operation: "CREATE",
    userInfo: { username: "developer", uid: randomUUID(), groups: ["developers", "system:authenticated"] },
    object: {
      kind: "Pod",
      apiVersion: "v1",
      metadata: { name: "web", namespace: "tenant", uid: randomUUID(), labels: { app: "web" } },
      spec: {
        containers: [container],
        restartPolicy: "Always",
        terminationGracePeriodSeconds: 30,
        dnsPolicy: "ClusterFirst",
        schedulerName: "default-scheduler",
        tolerations: [tolerate("node.kubernetes.io/not-ready"), tolerate("node.kubernetes.io/unreachable")],
      },
      status: { phase: "Pending" },
    },
    oldObject: null,
    dryRun: false,
    options: { kind: "CreateOptions", apiVersion: "meta.k8s.io/v1", fieldManager: "kubectl-create" },
  };
  return JSON.stringify({ kind: "AdmissionReview", apiVersion: "admission.k8s.io/v1", request });
}
