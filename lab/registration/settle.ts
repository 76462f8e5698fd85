import { randomBytes } from "node:crypto";
import { PROBE_MANAGER } from "../cluster/apply.js";
import type { ClusterClient, ClusterResponse } from "../cluster/client.js";
import type { ObjectMetadata } from "../cluster/objects.js";
import { LabError } from "../system/errors.js";
import { poll } from "../system/poll.js";
import {
  ADMISSION_KINDS,
  type AdmissionKind,
  configurationOf,
  configurationsPath,
  type Webhook,
} from "./configurations.js";

/** On the short-lived configurations that hooklab makes for its own probes. Tools pass them over. */
export const PROBE_LABEL = "hooklab/probe";

export interface ProbeOptions {
  /** Where the dry run takes place. */
  namespace?: string;
  /** Put on the probe's configuration, so that a sweep finds it. */
  metadata?: ObjectMetadata;
}

const PROBE_LIMIT_MS = 30_000;

// How long a probe may be stopped by someone else's webhook before we stop asking. Changes were seen
// to take effect within 38 ms.
const OBSTRUCTED_LIMIT_MS = 250;

/**
 * Waits until every change made so far to webhook configurations, by anyone, is in effect. A
 * configuration has no status, but the apiserver learns of changes in order: once it obeys a new
 * sentinel, it knows all that came before. The sentinel fails in its match condition, so it calls nobody.
 */
export async function settle(
  cluster: ClusterClient,
  kinds: readonly AdmissionKind[] = ADMISSION_KINDS,
  options: ProbeOptions = {},
): Promise<void> {
  for (const kind of kinds) {
    let obstructedSince: number | undefined;
    const webhook = {
      clientConfig: { url: "https://127.0.0.1:1/" },
      matchConditions: [{ name: "ready", expression: "object.hooklab_ready == 1" }],
    };
    await probeThrough(cluster, kind, webhook, options, ({ ok, message }) => {
      if (ok || message.includes("not yet ready")) return false;
      obstructedSince ??= performance.now();
      return message.includes("hooklab_ready") || performance.now() - obstructedSince > OBSTRUCTED_LIMIT_MS;
    });
  }
}

/** Registers a webhook that matches only one made-up object, and dry-runs that until `isDone`. */
export async function probeThrough(
  cluster: ClusterClient,
  kind: AdmissionKind,
  webhook: Pick<Webhook, "clientConfig"> & Partial<Webhook>,
  { namespace = "default", metadata }: ProbeOptions,
  isDone: (response: ClusterResponse) => boolean,
): Promise<ClusterResponse> {
  const probeLabels = { [PROBE_LABEL]: randomBytes(6).toString("hex") };
  // Configurations are consulted in the order of their names.
  const name = `0-hooklab-probe-${probeLabels[PROBE_LABEL]}`;
  const configuration = configurationOf(
    kind,
    { ...metadata, name, labels: { ...metadata?.labels, ...probeLabels } },
    [
      {
        name: "probe.hooklab.local",
        admissionReviewVersions: ["v1"],
        sideEffects: "None",
        failurePolicy: "Fail",
        rules: [
          { apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["podtemplates"] },
        ],
        ...webhook,
        // By name, because a mutator may replace the labels.
        matchConditions: [
          { name: "probe", expression: `request.name == "${name}"` },
          ...(webhook.matchConditions ?? []),
        ],
      },
    ],
  );
  const attempt = async (): Promise<ClusterResponse | undefined> => {
    const response = await cluster.request(
      "POST",
      `/api/v1/namespaces/${encodeURIComponent(namespace)}/podtemplates`,
      {
        query: { dryRun: "All", fieldManager: PROBE_MANAGER },
        body: {
          metadata: { name, labels: probeLabels },
          template: { spec: { containers: [{ name: "probe", image: "probe" }] } },
        },
      },
    );
    return isDone(response) ? response : undefined;
  };
  await cluster.expect("POST", configurationsPath(kind), { body: configuration });
  try {
    return await poll(attempt, {
      timeoutMs: PROBE_LIMIT_MS,
      intervalMs: 1,
      onTimeout: () =>
        new LabError(
          `The apiserver stores ${kind} webhook configurations but does not obey them.`,
          `Check that its ${configuration.kind.replace("WebhookConfiguration", "AdmissionWebhook")} admission plugin is enabled.`,
        ),
    });
  } finally {
    await cluster.request("DELETE", configurationsPath(kind, name));
  }
}
