import type { KubeObject } from "../cluster/objects.js";
import {
  BUNDLE_FILE,
  BUNDLE_FOLDER,
  CERT_DIRECTORY,
  DRAIN_DELAY_SECONDS,
  LONGEST_CALL_SECONDS,
  SERVER_PORT,
  SERVICE_PORT,
  secretNameOf,
  USER_ID,
} from "./conventions.js";

/** What the Deployment, its Service and the objects around them are called, and where they live. */
export interface Release {
  name: string;
  namespace: string;
  image: string;
}

// `--chown` because the copied files keep the modes that the user's umask gave them.
export const DOCKERFILE = `FROM node:22-alpine
ENV NODE_ENV=production
COPY --chown=${USER_ID}:${USER_ID} ${BUNDLE_FOLDER}/ /app/
WORKDIR /app
USER ${USER_ID}:${USER_ID}
EXPOSE ${SERVER_PORT}
ENTRYPOINT ["node", "--enable-source-maps", "/app/${BUNDLE_FILE}", "--host", "all"]
`;

export const RESTRICTED_LABEL: Record<string, string> = {
  "pod-security.kubernetes.io/enforce": "restricted",
};

export function labelsOf({ name }: Pick<Release, "name">): Record<string, string> {
  return { "app.kubernetes.io/name": name };
}

export function namespaceObject({ name, namespace }: Release): KubeObject {
  // A namespace with another name may be shared, and the label could stop its other Pods.
  const labels = namespace === name ? RESTRICTED_LABEL : undefined;
  return { apiVersion: "v1", kind: "Namespace", metadata: { name: namespace, labels } };
}

/** The Deployment, its PodDisruptionBudget and its Service. */
export function workloadObjects(release: Release, serverArguments: string[]): KubeObject[] {
  const labels = labelsOf(release);
  const metadata = { name: release.name, namespace: release.namespace, labels };
  const selector = { matchLabels: labels };
  return [
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata,
      spec: {
        replicas: 2,
        selector,
        strategy: { rollingUpdate: { maxUnavailable: 0, maxSurge: 1 } },
        template: { metadata: { labels }, spec: podSpec(release, serverArguments) },
      },
    },
    {
      apiVersion: "policy/v1",
      kind: "PodDisruptionBudget",
      metadata,
      spec: { maxUnavailable: 1, selector, unhealthyPodEvictionPolicy: "AlwaysAllow" },
    },
    {
      apiVersion: "v1",
      kind: "Service",
      metadata,
      spec: { selector: labels, ports: [{ name: "https", port: SERVICE_PORT, targetPort: SERVER_PORT }] },
    },
  ];
}

export function podSpec(release: Release, serverArguments: string[]): object {
  const probe = (path: string): object => ({
    httpGet: { scheme: "HTTPS", port: "https", path },
    timeoutSeconds: 3,
  });
  return {
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    terminationGracePeriodSeconds: DRAIN_DELAY_SECONDS + LONGEST_CALL_SECONDS + 5,
    securityContext: {
      runAsNonRoot: true,
      runAsUser: USER_ID,
      runAsGroup: USER_ID,
      fsGroup: USER_ID,
      seccompProfile: { type: "RuntimeDefault" },
    },
    topologySpreadConstraints: [
      {
        maxSkew: 1,
        topologyKey: "kubernetes.io/hostname",
        whenUnsatisfiable: "ScheduleAnyway",
        labelSelector: { matchLabels: labelsOf(release) },
      },
    ],
    containers: [
      {
        name: "webhook",
        image: release.image,
        args: serverArguments.length > 0 ? serverArguments : undefined,
        ports: [{ name: "https", containerPort: SERVER_PORT }],
        readinessProbe: { ...probe("/readyz"), periodSeconds: 5 },
        livenessProbe: { ...probe("/healthz"), periodSeconds: 10 },
        // No CPU limit: throttling a webhook slows every request that waits for it.
        resources: { requests: { cpu: "100m", memory: "128Mi" }, limits: { memory: "512Mi" } },
        securityContext: {
          allowPrivilegeEscalation: false,
          readOnlyRootFilesystem: true,
          capabilities: { drop: ["ALL"] },
        },
        volumeMounts: [{ name: "certs", mountPath: CERT_DIRECTORY, readOnly: true }],
      },
    ],
    volumes: [{ name: "certs", secret: { secretName: secretNameOf(release.name), defaultMode: 0o440 } }],
  };
}
