// Paths are relative to the control plane's private folder, in which all three programs run.

/** etcd wants `host:port` even for a socket, and takes the whole as the file's name. */
export const ETCD_SOCKET = "etcd:0";

/** The issuer of ServiceAccount tokens, and so the audience that the apiserver expects of any token. */
export const API_AUDIENCE = "https://kubernetes.default.svc";

export const ETCD_FLAGS: string[] = [
  "--data-dir=etcd-data",
  // etcd has no authentication here, so it gets sockets that only this user can reach, and no port.
  `--listen-client-urls=unix://${ETCD_SOCKET}`,
  `--advertise-client-urls=unix://${ETCD_SOCKET}`,
  "--listen-peer-urls=unix://peer:0",
  "--initial-advertise-peer-urls=unix://peer:0",
  "--initial-cluster=default=unix://peer:0",
  // A lone member elects itself only after a timeout, which is a second by default.
  "--heartbeat-interval=10",
  "--election-timeout=50",
  "--unsafe-no-fsync",
];

export function apiserverFlags(port: number, extra: string[]): string[] {
  const hasAuthorizers = extra.some((flag) => flag.startsWith("--authorization-config"));
  return [
    `--etcd-servers=unix://${ETCD_SOCKET}`,
    `--secure-port=${port}`,
    "--bind-address=127.0.0.1",
    // Otherwise it looks for a default route, which an offline machine lacks.
    "--advertise-address=127.0.0.1",
    "--endpoint-reconciler-type=none",
    "--tls-cert-file=apiserver.crt",
    "--tls-private-key-file=apiserver.key",
    "--token-auth-file=tokens.csv",
    "--anonymous-auth=false",
    ...(hasAuthorizers ? [] : ["--authorization-mode=RBAC"]),
    "--service-cluster-ip-range=10.0.0.0/16",
    `--service-account-issuer=${API_AUDIENCE}`,
    "--service-account-key-file=service-account.pub",
    "--service-account-signing-key-file=service-account.key",
    "--allow-privileged=true",
    // With it, a Pod is refused until a controller has made its namespace's ServiceAccount.
    "--disable-admission-plugins=ServiceAccount",
    "--profiling=false",
    // Both cost start-up time, and the watch cache would also hide a broken conversion webhook.
    "--enable-priority-and-fairness=false",
    "--watch-cache=false",
    ...extra,
  ];
}

const CONTROLLERS = [
  "namespace",
  "garbagecollector",
  "serviceaccount",
  "deployment",
  "replicaset",
  "statefulset",
  "job",
  "csrsigning",
  "clusterrole-aggregation",
];

export const CONTROLLER_MANAGER_FLAGS: string[] = [
  "--kubeconfig=controller-manager.kubeconfig",
  "--leader-elect=false",
  "--secure-port=0",
  `--controllers=${CONTROLLERS.join(",")}`,
  // Webhooks then see each controller under the name that it has on a real cluster.
  "--use-service-account-credentials",
  "--cluster-signing-cert-file=ca.crt",
  "--cluster-signing-key-file=ca.key",
];
