import { setTimeout as delay } from "node:timers/promises";
import type { Command } from "commander";
import type { ClusterClient } from "../../lab/cluster/client.js";
import { counted } from "../../lab/output/counted.js";
import { print, printable, printJson } from "../../lab/output/terminal.js";
import { withExamples } from "../support/options.js";
import { printNotice, printProblem, withNetworkSwitch, withPolicyFolder } from "./options.js";
import { showProgress } from "./progress.js";

interface Options {
  policy: string;
  context?: string;
  namespace?: string;
  every?: string;
  all?: boolean;
  json?: boolean;
  allowNetwork?: boolean;
}

const SHOWN_PER_NAMESPACE = 5;

export function defineAudit(command: Command): void {
  withPolicyFolder(command)
    .option("--context <name>", "read this cluster of your kubeconfig instead of the running lab's")
    .option("-n, --namespace <name>", "only the objects in this namespace")
    .option("--every <duration>", "repeat until interrupted, such as every 60s")
    .option("--all", `list every violation, not ${SHOWN_PER_NAMESPACE} for each policy and namespace`)
    .option("--json", "print each audit as one line of JSON")
    .action(audit);
  withNetworkSwitch(command);
  withExamples(command, "hooklab policy audit", "hooklab policy audit --context staging --every 60s --json");
}

async function audit(options: Options): Promise<void> {
  const { connectToCluster } = await import("../../lab/control/connect.js");
  const { parseInterval } = await import("../../lab/policy/audit/interval.js");
  const { printFailure } = await import("../support/failure.js");
  const { loadPolicies } = await import("../../lab/policy/sources/load.js");
  const everyMs = options.every === undefined ? undefined : parseInterval(options.every);
  for (const notice of loadPolicies(options.policy).notices) printNotice(notice);
  const { cluster } = await connectToCluster(options.context);
  try {
    await auditOnce(cluster, options);
    while (everyMs !== undefined) {
      await delay(everyMs);
      // A cluster that is away for a moment, or a half-saved policy, should not end the watch.
      await auditOnce(cluster, options).catch(printFailure);
    }
  } finally {
    cluster.close();
  }
}

async function auditOnce(cluster: ClusterClient, options: Options): Promise<void> {
  const { auditCluster } = await import("../../lab/policy/audit/audit.js");
  const { formatAudit } = await import("../../lab/policy/audit/report.js");
  const { loadPolicies } = await import("../../lab/policy/sources/load.js");
  const progress = showProgress();
  const result = await auditCluster(loadPolicies(options.policy), cluster, {
    ...options,
    onPrint: printNotice,
    onProgress: ({ objects, kind }) =>
      progress.update(`${counted(objects, "object")}, now ${printable(kind)}`),
  }).finally(progress.stop);
  process.exitCode = result.errors.length > 0 ? 2 : Number(result.total > 0);
  for (const error of result.errors) printProblem(error);
  if (options.json) printJson(result);
  else print(formatAudit(result, options.all ? result.total : SHOWN_PER_NAMESPACE));
}
